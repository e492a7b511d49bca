import { type FSWatcher, statSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import ts from "typescript";
import { isInWorkspace } from "../describe/mod.ts";

/** How long files must rest before a burst of saves counts as over. */
const QUIET_MS = 25;
/** Events do not tell of a new folder's files, and some mounted disks send none. */
const POLL_MS = 1000;
const MISSING = "missing";

/** Something that was looked up on disk, and what was found. */
interface Probe {
  look(): string;
  seen: string;
}

/**
 * Notices when something that the compiler looked at is different, a file that it sought in vain included. It compares
 * what is on disk with what was there. Events only say when to compare, so it does not matter how an editor saves.
 */
export class Watcher {
  readonly #probes = new Map<string, Probe>();
  readonly #folders = new Map<string, FSWatcher>();
  #settledAt = Date.now();
  #hasChanged = false;
  #wake = (): void => {};

  /** The file system for the compiler. All that is asked of it is watched from then on. */
  readonly sys: ts.System = {
    ...ts.sys,
    fileExists: (path) => (this.add(path), ts.sys.fileExists(path)),
    directoryExists: (path) => (this.add(path), ts.sys.directoryExists(path)),
    readFile: (path, encoding) => (this.add(path), ts.sys.readFile(path, encoding)),
    readDirectory: (...query) => {
      const files = ts.sys.readDirectory(...query);
      const key = JSON.stringify(query);
      const look = () => ts.sys.readDirectory(...query).filter((file) => !file.endsWith(".json")).join("\n");
      if (!this.#probes.has(key)) this.#probes.set(key, { look, seen: look() });
      return files;
    },
  };

  /** Watches a path, unless it is in an installed package. */
  add(path: string): void {
    if (this.#probes.has(path) || !isInWorkspace(path)) return;
    const { stamp, changedAt } = inspect(path);
    // A file that is saved while the server starts may have been loaded before that.
    const seen = changedAt > this.#settledAt ? "" : stamp;
    this.#probes.set(path, { look: () => inspect(path).stamp, seen });
    this.#listen(dirname(path));
  }

  /** True if anything has changed since `settle` last resolved. */
  hasChanged(): boolean {
    return this.#hasChanged ||= this.#probes.values().some(({ look, seen }) => look() !== seen);
  }

  /** Resolves once `hasChanged` is true. Only the latest call is woken by events. */
  async untilChanged(): Promise<void> {
    while (!this.hasChanged()) {
      let timer;
      await new Promise<void>((resolve) => timer = setTimeout(this.#wake = resolve, POLL_MS));
      clearTimeout(timer);
    }
  }

  /** Waits until the files rest, and gives those that changed. */
  async settle(): Promise<string[]> {
    const changed = new Set<string>();
    for (let resting = false; !resting;) {
      resting = true;
      this.#settledAt = Date.now();
      for (const [path, probe] of this.#probes) {
        const now = probe.look();
        if (now === probe.seen) continue;
        probe.seen = now;
        changed.add(path);
        resting = false;
        // The folder may be new, or another one of the same name.
        this.#folders.get(dirname(path))?.close();
        this.#folders.delete(dirname(path));
        this.#listen(dirname(path));
      }
      if (!resting) await sleep(QUIET_MS);
    }
    this.#hasChanged = false;
    return [...changed];
  }

  /** Watches the folder and not the file, which an editor replaces with another. */
  #listen(folder: string): void {
    if (this.#folders.has(folder)) return;
    try {
      const watcher = watch(folder, (_event, name) => {
        if (name && this.#probes.has(join(folder, name).replaceAll("\\", "/"))) this.#wake();
      });
      this.#folders.set(folder, watcher.on("error", () => {}));
    } catch {
      // It does not exist, or the system has no more watches. Polling covers it.
    }
  }
}

function inspect(path: string): { stamp: string; changedAt: number } {
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found || found.isDirectory()) return { stamp: found ? "folder" : MISSING, changedAt: 0 };
    return { stamp: `${found.ino} ${found.size} ${found.mtimeMs} ${found.ctimeMs}`, changedAt: found.ctimeMs };
  } catch {
    return { stamp: MISSING, changedAt: 0 };
  }
}

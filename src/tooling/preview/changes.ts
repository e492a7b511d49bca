import { watch } from "node:fs";
import type { ServerEvent } from "../../http/mod.ts";

// An editor saves in several steps, and the file is whole only after the last.
const DEBOUNCE_MS = 50;

/** One event at once, and one after each change under the folders. Cancelling the stream stops the watching. */
export function folderChanges(folders: readonly string[]): ReadableStream<ServerEvent> {
  const watching = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new ReadableStream<ServerEvent>({
    // Not in `start`: a HEAD request reads nothing, and so must watch nothing.
    pull(controller): Promise<void> {
      const announce = (): void => {
        if (controller.desiredSize! >= 0) controller.enqueue({ data: "changed", retry: 500 });
      };
      const changed = (): void => {
        clearTimeout(timer);
        timer = setTimeout(announce, DEBOUNCE_MS);
      };
      for (const folder of folders) {
        const watcher = watch(folder, { recursive: true }, changed).on("error", changed);
        watching.signal.addEventListener("abort", () => watcher.close());
      }
      announce();
      // While this is pending, `pull` is not called again.
      return new Promise((stopped) => watching.signal.addEventListener("abort", () => stopped()));
    },
    cancel(): void {
      clearTimeout(timer);
      watching.abort();
    },
  }, { highWaterMark: 0 });
}

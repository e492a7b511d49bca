import { type RecordFields, type Records, StoreFull } from "./records.ts";

// The characters that all the records of one set may hold.
const MAX_SIZE = 256 * 1024 * 1024;
const SWEEP_INTERVAL = 1000;

interface Entry {
  readonly fields: Map<string, string>;
  expiresAt: number;
}

/** Records in this process, of a bounded number and size. */
export class MemoryRecords implements Records {
  readonly #entries = new Map<string, Entry>();
  readonly #watchers = new Map<string, Set<() => void>>();
  #size = 0;
  #sweepAt = 0;

  constructor(readonly limit: number) {}

  swap(id: string, expected: string | undefined, fields: RecordFields, ttl?: number): Promise<boolean> {
    this.#sweep();
    const entry = this.#live(id) ?? { fields: new Map(), expiresAt: 0 };
    if (entry.fields.get("state") !== expected) return Promise.resolve(false);
    const changes = Object.entries(fields);
    const growth = changes.reduce(
      (sum, [name, text]) => sum + (text?.length ?? 0) - (entry.fields.get(name)?.length ?? 0),
      0,
    );
    // The state alone can always change, or a task could not end.
    const adds = expected === undefined || changes.some(([name, text]) => name !== "state" && text !== null);
    const isFull = this.#size + growth > MAX_SIZE || (expected === undefined && this.#entries.size >= this.limit);
    if (adds && isFull) return Promise.reject(new StoreFull());

    this.#size += growth;
    for (const [name, text] of changes) text === null ? entry.fields.delete(name) : entry.fields.set(name, text);
    if (ttl !== undefined) entry.expiresAt = Date.now() + ttl;
    this.#entries.set(id, entry);
    this.#tell(id);
    return Promise.resolve(true);
  }

  read(id: string, field: string, ttl?: number): Promise<string | undefined> {
    const entry = this.#live(id);
    if (entry && ttl !== undefined) entry.expiresAt = Date.now() + ttl;
    return Promise.resolve(entry?.fields.get(field));
  }

  delete(id: string): Promise<void> {
    for (const text of this.#entries.get(id)?.fields.values() ?? []) this.#size -= text.length;
    if (this.#entries.delete(id)) this.#tell(id);
    return Promise.resolve();
  }

  watch(id: string, onChange: () => void): () => void {
    const watchers = this.#watchers.get(id) ?? new Set();
    this.#watchers.set(id, watchers.add(onChange));
    return () => void (watchers.delete(onChange) && watchers.size === 0 && this.#watchers.delete(id));
  }

  #tell(id: string): void {
    for (const onChange of this.#watchers.get(id) ?? []) onChange();
  }

  #live(id: string): Entry | undefined {
    if (this.#entries.get(id)?.expiresAt! <= Date.now()) this.delete(id);
    return this.#entries.get(id);
  }

  /** Without a timer, which would keep the process alive. */
  #sweep(): void {
    const now = Date.now();
    if (now < this.#sweepAt) return;
    this.#sweepAt = now + SWEEP_INTERVAL;
    for (const [id, { expiresAt }] of this.#entries) if (expiresAt <= now) this.delete(id);
  }
}

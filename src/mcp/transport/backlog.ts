import type { JsonRpcNotification } from "../protocol/json-rpc.ts";

// The characters that may wait for a client before it counts as not reading.
const MAX_LENGTH = 256 * 1024;

/** The notifications of one request that its client has not read yet. */
export class Backlog {
  /** The texts by topic. A later one replaces an earlier of the same topic. */
  readonly #waiting = new Map<unknown, string>();
  #length = 0;

  get isEmpty(): boolean {
    return this.#waiting.size === 0;
  }

  /** To bound memory, one update of a resource or a task waits at most. A client far behind gets no logs, and the last progress. */
  add({ method, params }: JsonRpcNotification, text: string): void {
    const isBehind = this.#length > MAX_LENGTH;
    if (isBehind && method === "notifications/message") return;
    this.put(params.uri ?? params.taskId ?? (isBehind ? params.progressToken : undefined) ?? {}, text);
  }

  put(topic: unknown, text: string): void {
    this.#length += text.length - (this.#waiting.get(topic)?.length ?? 0);
    // Deleted first, so that it goes to the back.
    this.#waiting.delete(topic);
    this.#waiting.set(topic, text);
  }

  /** Empties the backlog, and gives what it held. */
  take(): string {
    const text = [...this.#waiting.values()].join("");
    this.#waiting.clear();
    this.#length = 0;
    return text;
  }
}

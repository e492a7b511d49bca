import { Reply } from "./results.ts";

const encoder = new TextEncoder();

// Nothing is produced until it is read, so a HEAD request starts nothing and a slow client holds the producer back.
export const ON_DEMAND: QueuingStrategy<Uint8Array> = { highWaterMark: 0 };

const TIME_SLICE = 5;

/**
 * Makes a check for a loop whose promises may all be ready at once, which would keep other requests waiting. The check
 * gives a promise to await when the event loop has not had a turn for `TIME_SLICE` milliseconds.
 */
export function timeSlices(): () => Promise<void> | undefined {
  let start = Date.now();
  let turn: Promise<void> | undefined;
  return () => {
    if (Math.abs(Date.now() - start) < TIME_SLICE) return;
    start = Date.now();
    if (turn) return turn;
    // Set a slice ahead, so that a loop that does wait for I/O is never held up.
    turn = new Promise((resolve) => setTimeout(() => resolve(turn = undefined)));
  };
}

/** True for a result that may still run the app's code while it is sent. */
export function mayStream(result: unknown): boolean {
  const value = result instanceof Reply ? result.value : result;
  return value instanceof Response || (typeof value === "object" && value !== null && Symbol.asyncIterator in value);
}

interface Source<Value> {
  next(): Promise<{ done?: boolean; value?: Value }>;
  stop(): Promise<unknown>;
}

/** Reads a stream or an iterable, and can stop it in the middle of a read. */
export function sourceOf<Value>(producer: AsyncIterable<Value>): Source<Value> {
  if (producer instanceof ReadableStream) {
    // A stream's own iterator would hold a cancellation back until the pending read ends.
    const reader = producer.getReader();
    return { next: () => reader.read(), stop: () => reader.cancel().catch(() => {}) };
  }
  const iterator = producer[Symbol.asyncIterator]();
  const isGenerator = Object.prototype.toString.call(iterator) === "[object AsyncGenerator]";
  let pending: unknown;
  return {
    next: () => pending = iterator.next(),
    async stop(): Promise<void> {
      // A busy generator would queue the return, and on Deno then run its `finally` outside the async context.
      if (isGenerator) await Promise.allSettled([pending]);
      await iterator.return?.();
    },
  };
}

export function toBytes(chunk: unknown): Uint8Array {
  if (chunk instanceof Uint8Array) return chunk;
  if (typeof chunk === "string") return encoder.encode(chunk);
  throw new TypeError(`Cannot stream a chunk of type "${typeof chunk}": yield text or bytes, or return sse(…)`);
}

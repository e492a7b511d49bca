import type { Exchange } from "../pipeline/exchange.ts";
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

/**
 * Streams a producer's output, logs its failure, and stops it when the client leaves. An `endless` one, which would
 * never let the server close, also ends when that begins.
 */
export function streamFor(
  exchange: Exchange,
  producer: ReadableStream<unknown> | AsyncIterable<unknown>,
  endless: boolean,
): ReadableStream<Uint8Array> {
  const source = sourceOf(producer);
  const overdueTurn = timeSlices();
  const inContext = exchange.inActionContext ?? exchange.host.asyncContext.capture();
  let ended = false;
  let withdraw: (() => void) | undefined;

  const end = (): void => {
    ended = true;
    withdraw?.();
  };
  const stop = (): void => {
    end();
    exchange.abort();
    // Not awaited: a generator that is waiting for something returns only once that has come.
    inContext(source.stop).catch((error) => exchange.report(error));
  };

  return new ReadableStream({
    start(controller): void {
      if (!endless) return;
      withdraw = exchange.host.onClose(() => {
        stop();
        controller.close();
      });
    },
    async pull(controller): Promise<void> {
      const turn = overdueTurn();
      if (turn) await turn;
      if (ended) return;
      try {
        const { done, value } = await inContext(source.next);
        if (ended) return;
        if (!done) return controller.enqueue(toBytes(value));
        end();
        controller.close();
      } catch (error) {
        if (ended) return;
        exchange.report(error);
        stop();
        // A download must not look complete, while an event stream's client simply reconnects.
        if (endless) controller.close();
        else controller.error(new Error("The response's producer failed"));
      }
    },
    cancel: stop,
  }, ON_DEMAND);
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

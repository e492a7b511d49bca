import type { Exchange } from "../pipeline/exchange.ts";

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
    source.stop().catch((error) => exchange.report(error));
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
        const { done, value } = await source.next();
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

interface Source {
  next(): Promise<{ done?: boolean; value?: unknown }>;
  stop(): Promise<unknown>;
}

function sourceOf(producer: ReadableStream<unknown> | AsyncIterable<unknown>): Source {
  if (producer instanceof ReadableStream) {
    // A stream's own iterator would hold a cancellation back until the pending read ends.
    const reader = producer.getReader();
    return { next: () => reader.read(), stop: () => reader.cancel().catch(() => {}) };
  }
  const iterator = producer[Symbol.asyncIterator]();
  return { next: () => iterator.next(), stop: async () => await iterator.return?.() };
}

export function toBytes(chunk: unknown): Uint8Array {
  if (chunk instanceof Uint8Array) return chunk;
  if (typeof chunk === "string") return encoder.encode(chunk);
  throw new TypeError(`Cannot stream a chunk of type "${typeof chunk}": yield text or bytes, or return sse(…)`);
}

import { ON_DEMAND, sourceOf, timeSlices, toBytes } from "../http/mod.ts";
import type { Context } from "./context.ts";

/**
 * Streams a producer's output, logs its failure, and stops it when the client leaves. An `endless` one, which would
 * never let the server close, also ends when that begins.
 */
export function streamFor(
  context: Context,
  producer: ReadableStream<unknown> | AsyncIterable<unknown>,
  endless: boolean,
): ReadableStream<Uint8Array> {
  context.isStreamed = true;
  const source = sourceOf(producer);
  const turnIfDue = timeSlices();
  const inContext = context.inActionContext ?? context.adapter.asyncContext.capture();
  let ended = false;
  let withdraw: (() => void) | undefined;

  const end = (): void => {
    ended = true;
    withdraw?.();
  };
  const stop = (): void => {
    end();
    context.abort();
    // Not awaited: a generator that is waiting for something returns only once that has come.
    inContext(source.stop).catch((error) => context.report(error));
  };

  return new ReadableStream({
    start(controller): void {
      if (!endless) return;
      withdraw = context.adapter.onClose(() => {
        stop();
        controller.close();
      });
    },
    async pull(controller): Promise<void> {
      const turn = turnIfDue();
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
        context.report(error);
        stop();
        // A download must not look complete, while an event stream's client simply reconnects.
        if (endless) controller.close();
        else controller.error(new Error("The response's producer failed"));
      }
    },
    cancel: stop,
  }, ON_DEMAND);
}

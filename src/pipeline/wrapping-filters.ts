import type { Controller } from "../controller/controller.ts";
import { mayStream } from "../http/streams.ts";
import type { Arguments } from "../params/param-reader.ts";
import type { Exchange } from "./exchange.ts";
import { discardBody } from "./finish.ts";
import { type Step, verdictOf, whenSettled } from "./step.ts";

/** A filter with its arguments, which are read before the action runs so that a bad one cannot follow a write. */
export interface ReadyFilter {
  readonly step: Step;
  readonly args: Arguments;
}

/** Runs the action inside its around filters, then the after filters, and gives the result or a promise of it. */
export function runWrapped(
  exchange: Exchange,
  controller: Controller,
  around: readonly ReadyFilter[],
  action: () => unknown,
  after: readonly ReadyFilter[],
): unknown {
  let result: unknown;
  let stopped = false;

  const runAction = () =>
    whenSettled(action(), (value) => {
      // The result is rendered outside the around filters, and so outside any context that they set.
      if (around.length > 0 && mayStream(value)) exchange.inActionContext ??= exchange.host.asyncContext.capture();
      // A filter, such as a timeout, may have answered without waiting for the action.
      if (stopped) discardBody(value);
      else result = value;
    });

  function stopWith(response: Response): void {
    discardBody(result);
    if (response.status >= 400) exchange.pendingResponse?.forgetContent();
    result = response;
    stopped = true;
    exchange.notModified = false;
  }

  async function enter(depth: number): Promise<void> {
    if (depth === around.length) return await runAction();
    const { step, args } = around[depth];
    let inner: Promise<void> | undefined;
    const next = (): Promise<void> => {
      inner = enter(depth + 1);
      // The failure is thrown below, and must not be an unhandled rejection if the filter forgot to await.
      inner.catch(() => {});
      return inner;
    };
    const verdict = verdictOf(step, await step.method.call(controller, args, next));
    if (!verdict && !inner) {
      throw new TypeError(`The filter ${step.label} neither called next() nor returned a Response`);
    }
    if (!verdict) return await inner;
    stopWith(verdict);
  }

  function runAfter(at: number): unknown {
    if (stopped || at === after.length) return result;
    const { step, args } = after[at];
    return whenSettled(step.method.call(controller, args), (returned) => {
      const verdict = verdictOf(step, returned);
      if (verdict) stopWith(verdict);
      return runAfter(at + 1);
    });
  }

  return whenSettled(around.length > 0 ? enter(0) : runAction(), () => runAfter(0));
}

import { discardBody, mayStream } from "../http/mod.ts";
import { whenSettled } from "../util/mod.ts";
import type { Context } from "./context.ts";
import type { Arguments, ParamsReader } from "./input.ts";
import type { Method } from "./operation.ts";

/** An action, a filter or an error handler, with the reader of its params. */
export interface Step {
  /** Such as `Rooms.authenticate`. */
  readonly label: string;
  readonly method: Method;
  readonly params: ParamsReader;
}

/** The response with which a filter stopped the request. Anything else that it returns is a mistake, never a pass. */
export function refusalOf(filter: Step | undefined, result: unknown): Response | undefined {
  if (result === undefined || result instanceof Response) return result;
  const returned = typeof result === "boolean" || result === null ? result : `a value of type "${typeof result}"`;
  throw new TypeError(
    `The filter ${filter?.label} returned ${returned}: return nothing to go on, and a Response or throw HttpError to stop`,
  );
}

/**
 * Runs the action inside its around filters, then the after filters, and gives the result or a promise of it. `args`
 * has the arguments of each filter, in that order.
 */
export function runAround(
  context: Context,
  instance: unknown,
  around: readonly Step[],
  after: readonly Step[],
  args: readonly Arguments[],
  action: () => unknown,
): unknown {
  let result: unknown;
  let stopped = false;

  const runAction = () =>
    whenSettled(action(), (value) => {
      // The result is rendered outside the around filters, and so outside any async context that they set.
      if (around.length > 0 && mayStream(value)) context.inActionContext ??= context.adapter.asyncContext.capture();
      // A filter, such as a timeout, may have answered without waiting for the action.
      if (stopped) discardBody(value);
      else result = value;
    });

  function stopWith(response: Response): void {
    discardBody(result);
    if (response.status >= 400) context.pendingResponse?.forgetContent(response.status);
    result = response;
    stopped = true;
    context.notModified = false;
  }

  async function enter(depth: number): Promise<void> {
    if (depth === around.length) return await runAction();
    const filter = around[depth];
    let inner: Promise<void> | undefined;
    const next = (): Promise<void> => {
      inner = enter(depth + 1);
      // The failure is thrown below, and must not be an unhandled rejection if the filter forgot to await.
      inner.catch(() => {});
      return inner;
    };
    const refusal = refusalOf(filter, await filter.method.call(instance, args[depth], next));
    if (refusal) return stopWith(refusal);
    if (!inner) throw new TypeError(`The filter ${filter.label} neither called next() nor returned a Response`);
    await inner;
  }

  function runAfter(at: number): unknown {
    if (stopped || at === after.length) return result;
    return whenSettled(after[at].method.call(instance, args[around.length + at]), (returned) => {
      const refusal = refusalOf(after[at], returned);
      if (refusal) stopWith(refusal);
      return runAfter(at + 1);
    });
  }

  return whenSettled(around.length > 0 ? enter(0) : runAction(), () => runAfter(0));
}

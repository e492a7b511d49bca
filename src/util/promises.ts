/** A request stays synchronous until something returns a promise, which saves a turn of the microtask queue each step. */
export type MaybePromise<Value> = Value | Promise<Value>;

/** Continues at once with a value, and later with a promise. */
export function andThen<Value, Next>(
  value: MaybePromise<Value>,
  next: (value: Value) => MaybePromise<Next>,
): MaybePromise<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Query builders and the like can be awaited without being promises. */
export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** Like `andThen`, for what the app's own code returned, which may be any thenable. */
export function whenSettled<Next>(returned: unknown, next: (value: unknown) => MaybePromise<Next>): MaybePromise<Next> {
  return isThenable(returned) ? Promise.resolve(returned).then(next) : next(returned);
}

import { discardBody } from "../../pipeline/finish.ts";
import { andThen, type MaybePromise, type Outcome, Rendered } from "../../pipeline/outcome.ts";
import type { Item } from "../catalogue/items.ts";
import type { JsonObject } from "../protocol/message.ts";
import type { Rpc } from "../rpc.ts";
import { Invocation } from "./invocation.ts";
import { isSuccess, type Output } from "./output.ts";
import { openAnswers } from "./questions.ts";
import { receive } from "./receive.ts";

/** Runs an item's action through the app's pipeline. It stays synchronous if the route does. */
export function invoke(rpc: Rpc, item: Item<string>, args: JsonObject, name?: string): MaybePromise<Output> {
  const invocation = new Invocation(rpc, item, args, name);
  if (item.spec.longRunning) rpc.reply.keepAlive();
  const { inputResponses, requestState } = rpc.params;
  if (inputResponses === undefined && requestState === undefined) return run(invocation);
  return openAnswers(rpc).then((answers) => {
    invocation.answers = answers;
    return run(invocation);
  });
}

/** Runs an action only to learn whether this caller may. */
export async function isPermitted(rpc: Rpc, item: Item, args: JsonObject, name: string): Promise<boolean> {
  const invocation = new Invocation(rpc, item, args, name);
  const outcome = await rpc.shared.engine.call(invocation);
  discardBody(outcome);
  await rpc.shared.authentication?.reviewRefusal(rpc, outcome);
  return isSuccess(outcome) && !invocation.skipped && !invocation.interruption;
}

function run(invocation: Invocation): MaybePromise<Output> {
  const outcome = invocation.rpc.shared.engine.call(invocation);
  return outcome instanceof Promise ? outcome.then((ready) => read(invocation, ready)) : read(invocation, outcome);
}

function read(invocation: Invocation, outcome: Outcome): MaybePromise<Output> {
  if (outcome instanceof Rendered) return review(invocation, outcome);
  return receive(invocation, outcome).then((output) => review(invocation, output));
}

function review({ rpc, interruption, skipped }: Invocation, output: Output): MaybePromise<Output> {
  if (interruption) {
    output.spool?.discard();
    throw interruption;
  }
  if (skipped && output.status < 400) return { ...output, skipped };
  if (output.status !== 401 && output.status !== 403) return output;
  return andThen(rpc.shared.authentication?.reviewRefusal(rpc, output), () => output);
}

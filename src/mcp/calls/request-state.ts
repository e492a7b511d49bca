import { createHash } from "node:crypto";
import { exactInteger, parseJson, toExactJson } from "../../http/json.ts";
import { invalidParams } from "../protocol/errors.ts";
import { isObject, type JsonObject, type Message } from "../protocol/message.ts";
import type { Rpc } from "../rpc.ts";

type Answers = readonly (readonly [key: string, answer: JsonObject])[];

const LIFETIME = 15 * 60_000;

/** Seals the answers so far for the client to bring back. A first question needs no state, and so no secrets. */
export async function sealState(rpc: Rpc, answers: Answers): Promise<string | undefined> {
  const { sealer } = rpc.shared;
  if (sealer) return await sealer.seal({ binding: bindingOf(rpc), answers: toExactJson(answers) }, LIFETIME);
  if (answers.length === 0) return undefined;
  throw new TypeError("Cannot ask a second question: give mountMcp the option secrets, which seals earlier answers");
}

export async function openState(rpc: Rpc, text: unknown): Promise<Answers> {
  const state = typeof text === "string" ? await rpc.shared.sealer?.open(text) : undefined;
  if (isObject(state) && state.binding === bindingOf(rpc)) {
    return parseJson(state.answers as string, Infinity, true) as Answers;
  }
  throw invalidParams('The "requestState" has expired, or is not for this caller and call: start again without it');
}

/** Stands for the caller, the server, the item and the arguments. */
function bindingOf({ exchange, settings, method, reply }: Rpc): string {
  // Parsed again, since the route may have changed the values that it was given.
  const { name, uri, arguments: args } = (parseJson(reply.requestText, Infinity, true) as Message).params!;
  const credentials = ["authorization", ...settings.forwardHeaders].map((header) => exchange.header(header));
  const facts = toExactJson(withSortedKeys([credentials, exchange.path, method, name, uri, args ?? {}]));
  return createHash("sha256").update(facts).digest("base64url");
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value === "bigint") return exactInteger(value);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.keys(value).sort().map((key) => [key, withSortedKeys(value[key])]));
}

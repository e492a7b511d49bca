import { createHash } from "node:crypto";
import { exactInteger, parseJson, toExactJson } from "../../http/mod.ts";
import { EMPTY, invalidParams, isObject, type JsonObject, quoted } from "../protocol/json-rpc.ts";
import { META } from "../protocol/versions.ts";
import type { McpRequest } from "./request.ts";

/** The client's answers to a route's questions, by key. */
export type Answers = Map<string, JsonObject>;

const LIFETIME = 15 * 60_000;

/**
 * The item and the arguments that a `requestState` is for, if this request can lead to one. They are copied before the
 * route runs, since it may change the values that it is given.
 */
export function subjectOf(request: McpRequest): string | undefined {
  if (!request.mount.sealer || !request.isModern) return undefined;
  const { elicitation, sampling, roots } = request.meta[META.capabilities] as JsonObject;
  const { name, uri, arguments: args, requestState } = request.params;
  return elicitation || sampling || roots || requestState ? toExactJson([name, uri, args ?? {}]) : undefined;
}

/** The answers that came with a request: the new ones, and those of earlier rounds, which they cannot replace. */
export async function openAnswers(request: McpRequest, subject: string | undefined): Promise<Answers> {
  const { inputResponses = EMPTY, requestState } = request.params;
  if (!request.isModern) return new Map();
  if (isObject(inputResponses)) checkFields(request, '"inputResponses"', inputResponses);
  if (!isObject(inputResponses) || !Object.values(inputResponses).every(isObject)) {
    throw invalidParams('Expected "inputResponses" to hold an object for each key');
  }
  const answers = Object.entries(inputResponses as Record<string, JsonObject>);
  for (const [key, { content }] of answers) {
    if (isObject(content)) checkFields(request, `The answer to ${quoted(key)}`, content);
  }
  if (requestState === undefined || requestState === null) return new Map(answers);
  const state = subject && typeof requestState === "string" && await request.mount.sealer!.open(requestState);
  if (isObject(state) && state.binding === bindingOf(request, subject!)) {
    return new Map([...answers, ...parseJson(state.answers as string, Infinity, true) as typeof answers]);
  }
  throw invalidParams('The "requestState" has expired, or is not for this caller and call: start again without it');
}

/** Seals the answers so far for the client to bring back. A first question needs no state, and so no secrets. */
export function sealAnswers(request: McpRequest, subject: string | undefined, answers: Answers) {
  const { sealer } = request.mount;
  if (sealer) {
    return sealer.seal({ binding: bindingOf(request, subject!), answers: toExactJson([...answers]) }, LIFETIME);
  }
  if (answers.size === 0) return undefined;
  throw new TypeError("Cannot ask a second question: give mountMcp the option secrets, which seals earlier answers");
}

function checkFields({ limits: { fields } }: McpRequest, name: string, object: JsonObject): void {
  if (Object.keys(object).length <= fields) return;
  throw invalidParams(`${name} has more than the limit of ${fields} fields (fields)`);
}

/** A hash of the caller's credentials, the server's path, the method and the subject. */
function bindingOf({ peer: { context }, settings, message }: McpRequest, subject: string): string {
  const credentials = ["authorization", ...settings.forwardHeaders].map((header) => context.header(header));
  const facts = [credentials, context.path, message.method, ...parseJson(subject, Infinity, true) as unknown[]];
  return createHash("sha256").update(toExactJson(withSortedKeys(facts))).digest("base64url");
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value === "bigint") return exactInteger(value);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.keys(value).sort().map((key) => [key, withSortedKeys(value[key])]));
}

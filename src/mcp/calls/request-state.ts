import { createHash } from "node:crypto";
import { exactInteger, parseJson, toExactJson } from "../../http/mod.ts";
import { EMPTY, invalidParams, isObject, type JsonObject } from "../protocol/json-rpc.ts";
import { META } from "../protocol/versions.ts";
import { type Answers, checkAnswers } from "./questions.ts";
import type { McpRequest } from "./request.ts";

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
  const answers = checkAnswers(inputResponses, request.limits.fields);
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

/** A hash of the caller's credentials, the server's path, the method and the subject. */
function bindingOf({ peer: { context }, settings, message }: McpRequest, subject: string): string {
  const credentials = ["authorization", ...settings.forwardHeaders].map((header) => context.header(header));
  const facts = [credentials, context.path, message.method, ...parseJson(subject, Infinity, true) as unknown[]];
  return createHash("sha256").update(toExactJson(withSortedKeys(facts))).digest("base64url");
}

export function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (typeof value === "bigint") return exactInteger(value);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.keys(value).sort().map((key) => [key, withSortedKeys(value[key])]));
}

import { HttpError } from "../../http/errors.ts";
import type { ContentBlock } from "../content.ts";
import { invalidParams, MISSING_CAPABILITY, quoted, RpcError } from "../protocol/errors.ts";
import { EMPTY, isObject, type JsonObject } from "../protocol/message.ts";
import { membersOf, type Result } from "../protocol/result.ts";
import { META, MODERN_VERSIONS } from "../protocol/versions.ts";
import type { Rpc } from "../rpc.ts";
import { Invalid, type TObject } from "../../schema/mod.ts";
import { decodeForm, formOf } from "./form.ts";
import type { Invocation } from "./invocation.ts";
import { openState, sealState } from "./request-state.ts";

/** Something to ask of the client, as the protocol writes it. */
export interface InputRequest {
  /** Asks the user, asks the client's model, or asks for its folders. */
  readonly method: "elicitation/create" | "sampling/createMessage" | "roots/list";
  /** The method's params. */
  readonly params?: Readonly<Record<string, unknown>>;
}

/** The client's response to an {@linkcode InputRequest} with this method. */
export type InputResponse<Method extends InputRequest["method"]> = {
  "elicitation/create": { action: "accept" | "decline" | "cancel"; content?: Record<string, unknown> };
  "sampling/createMessage": { role: "user" | "assistant"; content: ContentBlock | ContentBlock[]; model: string };
  "roots/list": { roots: { uri: string; name?: string }[] };
}[Method];

/** Ends a request with questions in place of its result. */
export class InputRequired extends Error {
  constructor(readonly result: Result) {
    super("Input required");
  }
}

const KINDS = {
  "elicitation/create": {
    capability: "elicitation",
    fits: ({ action, content }: JsonObject) =>
      ["accept", "decline", "cancel"].includes(action as string) && isObject(content ?? EMPTY),
  },
  "sampling/createMessage": { capability: "sampling", fits: ({ content }: JsonObject) => content instanceof Object },
  "roots/list": { capability: "roots", fits: ({ roots }: JsonObject) => Array.isArray(roots) && roots.every(isObject) },
} as const;

const METHODS_THAT_MAY_ASK = ["tools/call", "prompts/get", "resources/read"];

/** The answers that came with a request: the new ones, and those of earlier rounds, which they cannot replace. */
export async function openAnswers(rpc: Rpc): Promise<Map<string, JsonObject>> {
  const { inputResponses = EMPTY, requestState } = rpc.params;
  if (!rpc.isModern) return new Map();
  if (isObject(inputResponses)) checkFields(rpc, '"inputResponses"', inputResponses);
  if (!isObject(inputResponses) || !Object.values(inputResponses).every(isObject)) {
    throw invalidParams('Expected "inputResponses" to hold an object for each key');
  }
  for (const [key, answer] of Object.entries(inputResponses as Record<string, JsonObject>)) {
    if (isObject(answer.content)) checkFields(rpc, `The answer to ${quoted(key)}`, answer.content);
  }
  const earlier = requestState === undefined || requestState === null ? [] : await openState(rpc, requestState);
  return new Map([...Object.entries(inputResponses as Record<string, JsonObject>), ...earlier]);
}

function checkFields({ exchange }: Rpc, name: string, object: JsonObject): void {
  const { fields } = exchange.settings.limits;
  if (Object.keys(object).length <= fields) return;
  throw invalidParams(`${name} has more than the limit of ${fields} fields (fields)`);
}

export async function ask(invocation: Invocation, key: string, message: string, schema: TObject): Promise<unknown> {
  const params = { mode: "form", message, requestedSchema: formOf(schema) };
  const { [key]: response } = await requestInput(invocation, { [key]: { method: "elicitation/create", params } });
  if (response.action !== "accept") return undefined;
  const answer = decodeForm(schema, (response.content ?? EMPTY) as JsonObject);
  if (!(answer instanceof Invalid)) return answer;
  const faults = answer.faults.map(({ path, message }) => `"${path.slice(1)}": ${message}`).join("; ");
  throw interrupt(invocation, invalidParams(`The answer to ${quoted(key)} does not fit the question: ${faults}`));
}

export async function requestInput(
  invocation: Invocation,
  requests: Readonly<Record<string, InputRequest>>,
): Promise<Record<string, JsonObject>> {
  const { rpc, answers, used } = invocation;
  if (!rpc.isModern || !METHODS_THAT_MAY_ASK.includes(rpc.method)) {
    const detail = `Cannot ask for input: that takes a call from a client of MCP ${MODERN_VERSIONS[0]}`;
    throw invocation.refusal = new HttpError(400, detail);
  }
  const open: [string, InputRequest][] = [];
  for (const [key, request] of Object.entries(requests)) {
    const answer = answers?.get(key);
    if (!answer) open.push([key, request]);
    else if (KINDS[request.method].fits(answer)) used.set(key, answer);
    else throw interrupt(invocation, invalidParams(`The answer to ${quoted(key)} is no result of ${request.method}`));
  }
  if (open.length === 0) {
    return Object.fromEntries(Object.keys(requests).map((key) => [key, structuredClone(used.get(key)!)]));
  }

  const lacking = lackingCapabilities(rpc, open.map(([, request]) => request));
  if (lacking) throw interrupt(invocation, lacking);
  const members = membersOf({ inputRequests: Object.fromEntries(open), requestState: await sealState(rpc, [...used]) });
  throw interrupt(invocation, new InputRequired({ members, type: "input_required" }));
}

/** Gives the error that unwinds the route, so that its transaction rolls back. As an `HttpError`, it is not logged. */
function interrupt(invocation: Invocation, outcome: Error): HttpError {
  invocation.interruption ??= outcome;
  invocation.onInterrupt?.();
  return new HttpError(428, outcome.message);
}

function lackingCapabilities(rpc: Rpc, requests: readonly InputRequest[]): RpcError | undefined {
  const declared = rpc.meta[META.capabilities] as JsonObject;
  const required: Record<string, object> = {};
  for (const { method, params } of requests) {
    const { capability } = KINDS[method];
    const offered = declared[capability];
    const feature = featureOf(method, params ?? EMPTY);
    // An empty `elicitation` stands for forms.
    const isImplied = isObject(offered) && (feature === undefined || (feature === "form" && !offered.url));
    if (isImplied || (isObject(offered) && offered[feature!])) continue;
    const mustBeNamed = feature !== undefined && (feature !== "form" || isObject(offered));
    required[capability] = { ...required[capability], ...mustBeNamed && { [feature]: {} } };
  }
  const names = Object.keys(required).map((name) => `"${name}"`).join(" and ");
  if (!names) return undefined;
  return new RpcError(MISSING_CAPABILITY, `Cannot ask for input: the client lacks the capability ${names}`, {
    status: 400,
    data: { requiredCapabilities: required },
  });
}

function featureOf(method: InputRequest["method"], params: JsonObject): string | undefined {
  if (method === "elicitation/create") return params.mode === "url" ? "url" : "form";
  return params.tools ? "tools" : undefined;
}

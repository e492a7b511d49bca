// A route asks by ending its run. It runs again from the top when the answers are there, whoever brings them.
import { HttpError, parseJson, toExactJson } from "../../http/mod.ts";
import { adopt, type AnySchema, Invalid, settled } from "../../schema/mod.ts";
import type { ContentBlock } from "../protocol/content.ts";
import { EMPTY, ERROR, invalidParams, isObject, type JsonObject, JsonRpcError, quoted } from "../protocol/json-rpc.ts";
import { decodeForm, formOf } from "./form.ts";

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

export type Questions = Readonly<Record<string, InputRequest>>;

/** The client's answers to a route's questions, by key. */
export type Answers = Map<string, JsonObject>;

/** One run of a route, as far as questions go. */
export interface Asker {
  readonly capabilities: JsonObject;
  readonly isStrict: boolean;
  /** What the client has answered in the earlier rounds. */
  readonly answers: Answers | undefined;
  /** The answers that this run has asked for. Only those are carried into the next round. */
  readonly used: Answers;
  /** Throws if this client cannot be asked at all. */
  checkCanAsk(): void;
  /** These two end the run. They give the error that unwinds the route, so that its transaction rolls back. */
  suspend(open: Questions): Promise<Error>;
  refuse(error: JsonRpcError): Error;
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

/** As an `HttpError`, it is not logged. */
export function unwinding(reason: string): HttpError {
  return new HttpError(428, reason);
}

export async function ask(asker: Asker, key: string, message: string, given: AnySchema): Promise<unknown> {
  const schema = adopt(given, `the form of ${quoted(key)}`, "t.Object({ … })");
  const params = { mode: "form", message, requestedSchema: formOf(schema) };
  const { [key]: response } = await requestInput(asker, { [key]: { method: "elicitation/create", params } });
  if (response.action !== "accept") return undefined;
  const answer = await settled(decodeForm(schema, (response.content ?? EMPTY) as JsonObject, asker.isStrict));
  if (!(answer instanceof Invalid)) return answer;
  const faults = answer.faults.map(({ path, message }) => `"${path.slice(1)}": ${message}`).join("; ");
  throw asker.refuse(invalidParams(`The answer to ${quoted(key)} does not fit the question: ${faults}`));
}

export async function requestInput(asker: Asker, questions: Questions): Promise<Record<string, JsonObject>> {
  asker.checkCanAsk();
  const { answers, used } = asker;
  const open: [string, InputRequest][] = [];
  for (const [key, question] of Object.entries(questions)) {
    const answer = answers?.get(key);
    if (!answer) open.push([key, question]);
    else if (KINDS[question.method].fits(answer)) used.set(key, answer);
    else throw asker.refuse(invalidParams(`The answer to ${quoted(key)} is no result of ${question.method}`));
  }
  if (open.length === 0) {
    return Object.fromEntries(Object.keys(questions).map((key) => [key, structuredClone(used.get(key)!)]));
  }
  const lacking = lackingCapabilities(asker.capabilities, open.map(([, question]) => question));
  if (lacking) throw asker.refuse(lacking);
  // Copied here, so that params that are not JSON throw in the route that gave them.
  throw await asker.suspend(parseJson(toExactJson(Object.fromEntries(open)), Infinity, true) as Questions);
}

export function checkAnswers(given: unknown, limit: number): [string, JsonObject][] {
  const checkFields = (name: string, object: JsonObject): void => {
    if (Object.keys(object).length > limit) {
      throw invalidParams(`${name} has more than the limit of ${limit} fields (fields)`);
    }
  };
  if (isObject(given)) checkFields('"inputResponses"', given);
  if (!isObject(given) || !Object.values(given).every(isObject)) {
    throw invalidParams('Expected "inputResponses" to hold an object for each key');
  }
  const answers = Object.entries(given as Record<string, JsonObject>);
  for (const [key, { content }] of answers) if (isObject(content)) checkFields(`The answer to ${quoted(key)}`, content);
  return answers;
}

function lackingCapabilities(declared: JsonObject, questions: readonly InputRequest[]): JsonRpcError | undefined {
  const required: Record<string, object> = {};
  for (const { method, params } of questions) {
    const { capability } = KINDS[method];
    const offered = declared[capability];
    const mode = params?.mode === "url" ? "url" : "form";
    const feature = method === "elicitation/create" ? mode : params?.tools ? "tools" : undefined;
    // An empty `elicitation` stands for forms.
    const isImplied = isObject(offered) && (feature === undefined || (feature === "form" && !offered.url));
    if (isImplied || (isObject(offered) && offered[feature!])) continue;
    const mustBeNamed = feature !== undefined && (feature !== "form" || isObject(offered));
    required[capability] = { ...required[capability], ...mustBeNamed && { [feature]: {} } };
  }
  const names = Object.keys(required).map((name) => `"${name}"`).join(" and ");
  const message = `Cannot ask for input: the client lacks the capability ${names}`;
  return names ? new JsonRpcError(ERROR.missingCapability, message, { requiredCapabilities: required }) : undefined;
}

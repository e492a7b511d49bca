import {
  fileTypes,
  listedErrors,
  listedRescues,
  offeredTypes,
  rescueFor,
  type RescueInfo,
  type ResultDescription,
  sentSchema,
  valueTypes,
} from "../core/mod.ts";
import { EVENT_STREAM, OCTET_STREAM, PROBLEM_TYPE, titleOf } from "../http/mod.ts";
import { anyOf, type JsonSchema, mapValues, omit, schemaOf, tidyUnion } from "../schema/mod.ts";
import { type Answer, BYTES, type Content, type ResponseObject } from "./model.ts";
import type { Sources } from "./sources.ts";

const TITLES: Readonly<Record<string, string>> = {
  101: "Switching Protocols",
  200: "OK",
  201: "Created",
  202: "Accepted",
  204: "No Content",
  304: "Not Modified",
};
const WITHOUT_BODY = [204, 205, 304];
const UNAUTHORIZED = { status: 401, description: "The credentials are absent or wrong" };
const LOCATION = { Location: { description: "Where to go instead", schema: { type: "string" } } };

/** What an operation can answer, by status: its results, those of its error handlers, and the built-in errors. */
export function responsesOf(
  results: readonly Answer[],
  sources: Sources,
  problem: JsonSchema,
  secured: boolean,
): Record<string, ResponseObject> {
  const toHttps: Answer = { status: 308, description: "The request must use HTTPS", headers: LOCATION };
  return byStatus([...results, ...sources.action.forceTls ? [toHttps] : [], ...errorsOf(sources, problem, secured)]);
}

export function byStatus(answers: readonly Answer[]): Record<string, ResponseObject> {
  const groups = Map.groupBy(answers, ({ status }) => String(status));
  return Object.fromEntries([...groups].map(([status, group]) => [status, merge(status, group)]));
}

export function resultsOf(sources: Sources): Answer[] {
  const { action, types } = sources;
  if (action.kind === "socket") return [{ status: 101, description: "The connection becomes a WebSocket" }];
  const returns = sources.described().returns ?? [{ kind: "value" }];
  // Nothing is known of a `Response`, so it stands for the route's result only where nothing else does.
  const typed = returns.filter(({ kind }) => kind !== "response");
  const succeeds = typed.some(({ status = 200 }) => status < 400);
  const results = succeeds || typed.length === returns.length
    ? typed
    : [...typed, { kind: action.response ? "value" : "response" } as const];
  const value = valueTypes(action, sources.settings.strict);
  // Where the action returns values too, the types that they are written in are not a file's.
  const own = results.some(({ kind }) => kind === "value") && fileTypes(action)?.filter((it) => !value.includes(it));
  const file = own && own.length > 0 ? own : fileTypes(action);
  const headers = headersOf(sources);
  return results.map((result) => {
    const schema = sentSchema(action, result, types, (schema) => sources.output(schema));
    const answer = answerFor({ ...result, schema }, action.status, { value, file });
    return Number(answer.status) < 300 ? { ...answer, headers } : answer;
  });
}

/** The headers that the route declares for its successes. */
function headersOf(sources: Sources): Answer["headers"] {
  const { responseHeaders } = sources.action;
  return responseHeaders && mapValues(responseHeaders, (declared) => {
    const { description, deprecated, ...schema } = sources.output(declared);
    return {
      description: description as string | undefined,
      required: schemaOf(declared).required || undefined,
      deprecated: deprecated ? true : undefined,
      schema: omit(schema, ["default"]),
    };
  });
}

/** Each error that the operation lists, as its `@Rescue` answers it or else as a problem document. */
export function errorsOf(sources: Sources, problem: JsonSchema, secured: boolean): Answer[] {
  const { action, refusals, settings } = sources;
  const asProblem = { content: { [PROBLEM_TYPE]: { schema: sources.output(problem) } } };
  // A scheme that only documents a filter has no guard to speak for it.
  const byFilter = secured && !refusals.some(({ status }) => status === 401) ? [UNAUTHORIZED] : [];
  const errors = listedErrors(action, [...byFilter, ...refusals], settings.strict).flatMap((error): Answer[] => {
    const { status, description } = error;
    const headers = error.headers &&
      mapValues(error.headers, ({ description, type }) => ({ description, schema: { type } }));
    const rescue = rescueFor(action, error.thrown);
    if (!rescue) return [{ status, description, headers, ...asProblem }];
    // A handler that makes its own response, or has a `reply` for this status, is taken to pass the status on.
    const answers = answersOf(rescue, sources, status);
    const same = answers.filter((answer) => answer.status === status);
    const carriers = same.length > 0 ? same : answers;
    return [...answers, ...carriers.map(({ status }) => ({ status, description, headers }))];
  });
  const rest = rescueFor(action, Error);
  return [
    ...listedRescues(action).flatMap((rescue) => answersOf(rescue, sources)),
    ...errors,
    ...rest ? answersOf(rest, sources) : [{ status: "default", description: "Any other error", ...asProblem } as const],
  ];
}

/** What an error handler answers with. `thrown` is the status of the error, if that is known. */
function answersOf({ method, status }: RescueInfo, sources: Sources, thrown?: number): Answer[] {
  const { doc, returns = [{ kind: "value" } as ResultDescription] } = sources.described(method);
  const types = { value: offeredTypes(sources.action.controller, sources.settings.strict), file: undefined };
  return returns.flatMap((result): Answer[] => {
    const schema = result.schema && sources.output(result.schema);
    const declared = result.kind === "response" || result.anyStatus ? thrown ?? status : status;
    const answer = { ...answerFor({ ...result, schema }, declared, types), description: doc };
    // A status that is worked out at run time is most likely the error's own, but can be any.
    return result.anyStatus ? [answer, { ...answer, status: "default" }] : [answer];
  });
}

function answerFor(
  { kind, schema, status: replied }: ResultDescription,
  declared: number | undefined,
  types: { readonly value: readonly string[]; readonly file: readonly string[] | undefined },
): Answer {
  if (kind === "redirect") return { status: replied ?? "3XX", headers: LOCATION };
  const status = replied ?? declared ?? (kind === "empty" ? 204 : 200);
  if (kind === "empty" || WITHOUT_BODY.includes(status)) return { status };
  const inEach = (mediaTypes: readonly string[], schema: JsonSchema = {}): Content =>
    Object.fromEntries(mediaTypes.map((type) => [type, { schema }]));
  switch (kind) {
    case "value":
      return { status, content: inEach(types.value, schema) };
    case "binary":
      // A blob is sent with its own type, which can be any.
      return { status, content: inEach(types.file ?? [OCTET_STREAM, "*/*"], BYTES) };
    case "events":
      return { status: 200, content: inEach([EVENT_STREAM], { type: "string" }) };
    case "response":
      return { status, content: inEach(types.file ?? ["*/*"]) };
  }
}

function merge(status: string, answers: readonly Answer[]): ResponseObject {
  const descriptions = new Set(answers.flatMap(({ description }) => description || []));
  const bodies = Object.groupBy(answers.flatMap(({ content = {} }) => Object.entries(content)), ([type]) => type);
  const content: Content = mapValues(bodies, (entries) => ({ schema: unionOf(entries!.map(([, it]) => it.schema!)) }));
  const headers = Object.assign({}, ...answers.map(({ headers }) => headers));
  return {
    description: [...descriptions].join("\n\n") || phraseFor(status),
    headers: Object.keys(headers).length > 0 ? headers : undefined,
    content: Object.keys(content).length > 0 ? content : undefined,
  };
}

function unionOf(schemas: readonly JsonSchema[]): JsonSchema {
  return schemas.some((schema) => Object.keys(schema).length === 0) ? {} : tidyUnion(anyOf(schemas));
}

function phraseFor(status: string): string {
  return TITLES[status] ?? (status[0] === "2" ? "Success" : status[0] === "3" ? "Redirection" : titleOf(+status));
}

import { type ResultDescription, sentSchema } from "../core/mod.ts";
import { essenceOf, titleOf } from "../http/mod.ts";
import { anyOf, type JsonSchema, mapValues, tidyUnion } from "../schema/mod.ts";
import { type Answer, BYTES, type Content, type ResponseObject } from "./model.ts";
import { problemsOf } from "./problems.ts";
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
const LOCATION = { Location: { description: "Where to go instead", schema: { type: "string" } } };

/** What an operation can answer, by status: its results, those of its error handlers, and the built-in errors. */
export function responsesOf(sources: Sources, problem: JsonSchema, secured: boolean): Record<string, ResponseObject> {
  const toHttps: Answer = { status: 308, description: "The request must use HTTPS", headers: LOCATION };
  const answers = [
    ...resultsOf(sources),
    ...sources.action.forceTls ? [toHttps] : [],
    ...rescuesOf(sources),
    ...problemsOf(sources, problem, secured),
  ];
  const byStatus = Map.groupBy(answers, ({ status }) => String(status));
  return Object.fromEntries([...byStatus].map(([status, group]) => [status, merge(status, group)]));
}

function resultsOf(sources: Sources): Answer[] {
  const { action, types } = sources;
  if (action.kind === "socket") return [{ status: 101, description: "The connection becomes a WebSocket" }];
  const returns = sources.described().returns ?? [{ kind: "value" }];
  // Nothing is known of a `Response`, so it stands for the route's result only where nothing else does.
  const typed = returns.filter(({ kind }) => kind !== "response");
  const succeeds = typed.some(({ status = 200 }) => status < 400);
  const results = succeeds || typed.length === returns.length
    ? typed
    : [...typed, { kind: action.response ? "value" : "response" } as const];
  return results.map((result) => {
    const schema = sentSchema(action, result, types, (schema) => sources.output(schema));
    return answerFor({ ...result, schema }, action.status, action.contentType, sources);
  });
}

function rescuesOf(sources: Sources): Answer[] {
  return sources.action.rescues.flatMap(({ method, status }) => {
    const { doc, returns = [{ kind: "value" } as ResultDescription] } = sources.described(method);
    return returns.map((result) => {
      const schema = result.schema && sources.output(result.schema);
      return { ...answerFor({ ...result, schema }, status, undefined, sources), description: doc };
    });
  });
}

function answerFor(
  { kind, schema, status: replied }: ResultDescription,
  declared: number | undefined,
  contentType: string | undefined,
  { action }: Sources,
): Answer {
  if (kind === "redirect") return { status: replied ?? "3XX", headers: LOCATION };
  const status = replied ?? declared ?? (kind === "empty" ? 204 : 200);
  if (kind === "empty" || WITHOUT_BODY.includes(status)) return { status };
  const fixed = contentType && essenceOf(contentType);
  switch (kind) {
    case "value": {
      const mediaTypes = fixed ? [fixed] : action.controller.produces;
      return { status, content: Object.fromEntries(mediaTypes.map((type) => [type, { schema: schema ?? {} }])) };
    }
    case "binary":
      return { status, content: { [fixed ?? "application/octet-stream"]: { schema: BYTES } } };
    case "events":
      return { status: 200, content: { "text/event-stream": { schema: { type: "string" } } } };
    case "response":
      return { status, content: { [fixed ?? "*/*"]: { schema: {} } } };
  }
}

function merge(status: string, answers: readonly Answer[]): ResponseObject {
  const descriptions = new Set(answers.flatMap(({ description }) => description || []));
  const bodies = Object.groupBy(answers.flatMap(({ content = {} }) => Object.entries(content)), ([type]) => type);
  const content: Content = mapValues(bodies, (entries) => ({ schema: unionOf(entries!.map(([, it]) => it.schema!)) }));
  return {
    description: [...descriptions].join("\n\n") || phraseFor(status),
    headers: answers.find(({ headers }) => headers)?.headers,
    content: Object.keys(content).length > 0 ? content : undefined,
  };
}

function unionOf(schemas: readonly JsonSchema[]): JsonSchema {
  return schemas.some((schema) => Object.keys(schema).length === 0) ? {} : tidyUnion(anyOf(schemas));
}

function phraseFor(status: string): string {
  return TITLES[status] ?? (status[0] === "2" ? "Success" : status[0] === "3" ? "Redirection" : titleOf(+status));
}

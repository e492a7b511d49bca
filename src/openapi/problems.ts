import { type App, type ErrorClass, pipelineOf } from "../core/mod.ts";
import { HttpError, InvalidParamError, ISSUE_CODES, MissingParamError } from "../http/mod.ts";
import { type JsonSchema, schemaOf } from "../schema/mod.ts";
import type { Answer } from "./model.ts";
import type { Sources } from "./sources.ts";

const CODE = { type: "string", enum: ISSUE_CODES, description: "The kind of fault" };

/** The schema of the app's errors. It has `code` if any issue of the app can. */
export function problemSchemaOf(app: App): JsonSchema {
  const { strict } = pipelineOf(app).settings;
  const sendsCodes = strict ||
    app.table.controllers.flatMap(({ actions }) => actions).some(({ params, filters, rescues, body }) =>
      [...[{ params }, ...filters, ...rescues].flatMap((it) => it.params.map(({ schema }) => schema)), body]
        .some((schema) => schema && schemaOf(schema).adapter.sendsCodes)
    );
  return {
    $id: "ProblemDetails",
    description: "An error, as RFC 9457 has it",
    type: "object",
    properties: {
      type: { type: "string" },
      title: { type: "string", description: "The name of the status" },
      status: { type: "integer" },
      detail: { type: "string", description: "What went wrong with this request" },
      issues: {
        type: "array",
        description: "Each param or field that is wrong or absent",
        items: {
          type: "object",
          properties: {
            name: { type: "string" },
            in: { type: "string", enum: ["path", "query", "header", "form", "body"] },
            message: { type: "string", description: "What would be right" },
            ...sendsCodes && { code: CODE },
          },
          required: ["name", "in", "message", ...strict ? ["code"] : []],
        },
      },
    },
    required: ["type", "title", "status"],
  };
}

/** The built-in errors that an operation can meet, apart from those that one of its error handlers replaces. */
export function problemsOf(sources: Sources, problem: JsonSchema, secured: boolean): Answer[] {
  const { body, inputs, kind, rescues, segments } = sources.action;
  const readsBody = body !== undefined || inputs.some((input) => input.in === "form");
  const alwaysSent = segments.filter(({ kind }) => kind === "param").map(({ name }) => name);
  const mayLack = inputs.some((input) => input.required && !(input.in === "path" && alwaysSent.includes(input.name)));
  const problems: [applies: boolean, ErrorClass, Answer["status"], string][] = [
    [readsBody || inputs.length > 0, InvalidParamError, 400, "A param or the body is not valid"],
    [secured, HttpError, 401, "The credentials are absent or wrong"],
    [readsBody, HttpError, 413, "The body is too large"],
    [body !== undefined, HttpError, 415, "The body's media type is not one of those listed"],
    [body !== undefined || mayLack, MissingParamError, 422, "A required param or field is absent"],
    [kind === "socket", HttpError, 426, "The request is not a WebSocket upgrade"],
    [true, Error, "default", "Any other error"],
  ];
  const isRescued = (thrown: ErrorClass): boolean =>
    rescues.some(({ errorClass }) => errorClass === thrown || thrown.prototype instanceof errorClass);
  const content = { "application/problem+json": { schema: sources.output(problem) } };
  return problems.filter(([applies, thrown]) => applies && !isRescued(thrown))
    .map(([, , status, description]) => ({ status, description, content }));
}

import type { ErrorClass } from "../core/mod.ts";
import { HttpError, InvalidParamError, MissingParamError } from "../http/mod.ts";
import type { Answer } from "./model.ts";
import type { Sources } from "./sources.ts";

const PROBLEM = {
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
        },
        required: ["name", "in", "message"],
      },
    },
  },
  required: ["type", "title", "status"],
};

/** The built-in errors that an operation can meet, apart from those that one of its error handlers replaces. */
export function problemsOf(sources: Sources, secured: boolean): Answer[] {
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
  const content = { "application/problem+json": { schema: sources.output(PROBLEM) } };
  return problems.filter(([applies, thrown]) => applies && !isRescued(thrown))
    .map(([, , status, description]) => ({ status, description, content }));
}

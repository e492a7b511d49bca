import { type App, pipelineOf } from "../core/mod.ts";
import { ISSUE_CODES } from "../http/mod.ts";
import { type JsonSchema, schemaOf } from "../schema/mod.ts";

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
      type: { type: "string", description: "`about:blank`, which means that the status tells the kind of error" },
      title: { type: "string", description: "The name of the status" },
      status: { type: "integer", description: "The status of the response" },
      detail: { type: "string", description: "What went wrong with this request" },
      issues: {
        type: "array",
        description: "Each param or field that is wrong or absent",
        items: {
          type: "object",
          properties: {
            name: { type: "string", description: "The param, or the path to a field such as `guests[0].email`" },
            in: { type: "string", enum: ["path", "query", "header", "form", "body"], description: "Where it belongs" },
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

import { type App, type Description, pipelineOf } from "../core/mod.ts";
import { type JsonSchema, mapValues, NamedTypes } from "../schema/mod.ts";
import { collectComponents } from "./components.ts";
import { downgrade } from "./downgrade.ts";
import { mapSchemas, type OperationObject } from "./model.ts";
import type { OpenApiDocument, OpenApiOptions } from "./options.ts";
import { parametersOf } from "./parameters.ts";
import { type Placement, placeRoutes } from "./placements.ts";
import { problemSchemaOf } from "./problems.ts";
import { requestBodyOf } from "./request-body.ts";
import { errorsOf, responsesOf } from "./responses.ts";
import { securityOf, securitySchemesOf } from "./security.ts";
import { Sources } from "./sources.ts";
import { splitSummary } from "./summary.ts";
import { asBackground, taskOperations, TASKS_TAG } from "./tasks.ts";

/** Puts an app's route table and description together. */
export function buildDocument(app: App, description: Description, options: OpenApiOptions): OpenApiDocument {
  const { openapi = "3.1.0", security } = options;
  const pipeline = pipelineOf(app);
  const { settings } = pipeline;
  const types = new NamedTypes();
  const placements = placeRoutes(app.table);
  const problem = problemSchemaOf(app);
  const sources = placements.map(({ action }) => new Sources(action, types, description, pipeline));
  const own = placements.map((placement, at) => (
    {
      path: placement.path,
      verb: placement.action.verb.toLowerCase(),
      operation: operationOf(placement, sources[at], options, problem),
    }
  ));
  const ids = new Set(placements.map(({ operationId }) => operationId));
  const ofTasks = taskOperations(sources, settings, problem, (route) => errorsOf(route, problem, false), ids);
  const operations = [...own, ...ofTasks];

  const used: JsonSchema[] = [];
  for (const { operation } of operations) mapSchemas(operation, (schema) => used[used.push(schema) - 1]);
  const { schemas, link } = collectComponents(used, types);
  const typeOf = (ref: string): unknown => [schemas[ref.slice(ref.lastIndexOf("/") + 1)].type].flat().find(Boolean);
  const inDialect = (schema: JsonSchema): JsonSchema => openapi === "3.0.3" ? downgrade(schema, typeOf) : schema;

  const paths: Record<string, Record<string, OperationObject>> = {};
  for (const { path, verb, operation } of operations) {
    (paths[path] ??= {})[verb] = mapSchemas(operation, (schema) => inDialect(link(schema)));
  }
  const publicUrl = settings.publicUrl?.href.replace(/\/$/, "");
  const securitySchemes = securitySchemesOf(placements.map(({ action }) => action), options, settings);
  // These say what their absence means, but linters ask for them.
  const explicit = settings.strict ? { servers: [{ url: "/" }], security: [] } : {};
  const controllers = new Set(placements.map(({ action }) => action.controller.name));

  // Passing through JSON drops the fields that are `undefined`, and leaves no object shared with the app.
  return JSON.parse(JSON.stringify({
    openapi,
    info: infoOf(app, options),
    servers: options.servers ?? (publicUrl ? [{ url: publicUrl }] : explicit.servers),
    security: Array.isArray(security) ? security : explicit.security,
    tags: [
      ...[...controllers].map((name) => ({ name, description: description.controllers[name]?.doc })),
      ...ofTasks.length > 0 && !controllers.has(TASKS_TAG.name) ? [TASKS_TAG] : [],
    ],
    paths,
    components: { schemas: mapValues(schemas, inDialect), securitySchemes },
  }));
}

function infoOf(app: App, options: OpenApiOptions): object {
  const { openapi, title = app.name, version = app.version, summary, description, termsOfService, contact } = options;
  const info = { title, version, summary, description, termsOfService, contact, license: options.license };
  if (openapi !== "3.0.3") return info;
  return { ...info, summary: undefined, license: info.license && { ...info.license, identifier: undefined } };
}

function operationOf(
  placement: Placement,
  sources: Sources,
  options: OpenApiOptions,
  problem: JsonSchema,
): OperationObject {
  const { action, operationId } = placement;
  const { description, settings } = sources;
  const { doc, deprecated = description.controllers[action.controller.name]?.deprecated } = sources.described();
  const { requirements, inputs } = securityOf(action, options, settings);
  const { summary, details } = splitSummary(doc);
  const { parameters, results } = asBackground(sources, parametersOf(inputs, placement, sources));
  return {
    operationId,
    tags: [action.controller.name],
    summary,
    description: [details, deprecated && `Deprecated: ${deprecated}`].filter(Boolean).join("\n\n") || undefined,
    deprecated: deprecated === undefined ? undefined : true,
    security: requirements === options.security || requirements.length === 0 ? undefined : requirements,
    parameters: parameters.length > 0 ? parameters : undefined,
    requestBody: requestBodyOf(sources),
    responses: responsesOf(
      results,
      sources,
      problem,
      requirements.some((requirement) => Object.keys(requirement).length > 0),
    ),
  };
}

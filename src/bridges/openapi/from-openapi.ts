import {
  type ActionDefinition,
  annotate,
  type AnyDecorator,
  defineController,
  lineageOf,
} from "../../controller/mod.ts";
import {
  Controller,
  type ControllerClass,
  type MethodDescription,
  RELAYED,
  type Relayed,
  type Verb,
} from "../../core/mod.ts";
import { Mcp, toolOnly } from "../../mcp/mod.ts";
import { checkOptions } from "../../util/mod.ts";
import { checkKeys, listPaths, toolboxesOf } from "../common/mod.ts";
import { type Document, loadDocument, nodeOf, nodesOf, textIn } from "./document.ts";
import { Importer, type Listed, listOperations } from "./operations.ts";
import { type FromOpenApiOptions, isBaseUrl, RULES } from "./options.ts";
import { Paths } from "./request.ts";
import { checkedValues, Upstream } from "./upstream.ts";

/**
 * Makes a controller of each tag in a Swagger 2.0, OpenAPI 3.0 or 3.1 document, given as a value, a path or a URL. Its
 * actions check their arguments and call the service. An operation that cannot be imported is left out with a warning.
 */
export async function fromOpenApi<Parent extends ControllerClass = new (context: never) => Controller>(
  source: object | string | URL,
  options: FromOpenApiOptions<Parent> = {},
): Promise<Parent[]> {
  checkOptions("fromOpenApi", options, RULES);
  const { include, exclude = [], toolboxes = {}, mcp = {}, decorators = {}, logger = console } = options;
  const Parent = parentOf(options);
  const supplied = suppliedBy(options);
  const document = await loadDocument(source, options);
  const listed = listOperations(document, (message) => logger.warn(message));
  // Named before any is left out, so that choosing operations renames none.
  const groups = toolboxesOf(listed, Parent.prototype);
  const keysOf = (toolbox: string, name: string, { method, path, operationId }: Listed): string[] =>
    [...new Set([`${toolbox}_${name}`, `${method} ${path}`, operationId ?? toolbox])].filter((key) => !groups.has(key));
  const known = [...groups].flatMap(([toolbox, all]) => [toolbox, ...[...all].flatMap((it) => keysOf(toolbox, ...it))]);
  checkKeys("toolboxes", toolboxes, [...groups.keys()]);
  const asKeys = (list: readonly string[] = []) => Object.fromEntries(list.map((key) => [key, true]));
  for (
    const [option, given] of Object.entries({ mcp, decorators, include: asKeys(include), exclude: asKeys(exclude) })
  ) {
    checkKeys(option, given, known);
  }

  const credentials = credentialsIn(document);
  const upstream = new Upstream(baseUrlOf(document, options), options, new Paths(listed), credentials);
  const importer = new Importer(document, credentials.union(supplied));
  const under = <Value>(record: Readonly<Record<string, Value>>, keys: readonly string[]): Value[] =>
    keys.filter((key) => Object.hasOwn(record, key)).map((key) => record[key]);
  const decoratorsOf = (keys: readonly string[]): AnyDecorator[] => [
    ...under(mcp, keys).map((spec) => Mcp(spec as never)),
    ...under(decorators, keys).flat(),
  ];
  const isChosen = ({ method }: Listed, keys: readonly string[]): boolean => {
    const behaviour = under(mcp, keys).findLast((spec) => spec.behaviour)?.behaviour;
    const reads = behaviour ? behaviour.includes("read_only") : method === "GET";
    const isIn = (list: readonly string[]) => keys.some((key) => list.includes(key));
    return (!include || isIn(include)) && !isIn(exclude) && (reads || !options.readOnly);
  };

  return [...groups].flatMap(([toolbox, operations]) => {
    const actions: ActionDefinition[] = [];
    const methods: Record<string, MethodDescription> = {};
    for (const [name, operation] of operations) {
      const keys = keysOf(toolbox, name, operation);
      if (!isChosen(operation, [toolbox, ...keys])) continue;
      try {
        const imported = importer.import(operation);
        methods[name] = imported.described;
        actions.push({
          name,
          kind: options.routes ? "route" : "unrouted",
          verb: imported.method as Verb,
          path: importer.routeOf(imported, `/operations/${toolbox}_${name}`),
          spec: { params: imported.params, body: imported.body?.schema, timeout: options.timeout ?? 30_000 },
          decorators: [...options.routes ? [] : [toolOnly], ...decoratorsOf(keys)],
          run(args) {
            return upstream.call(imported, args, this);
          },
        });
      } catch (error) {
        logger.warn(`Cannot import ${operation.method} ${operation.path}: ${(error as Error).message}`);
      }
    }
    if (actions.length === 0) return [];
    const chosen = actions.map(({ name }) => operations.get(name)!);
    const tag = nodesOf(document.root.tags).find(({ name }) => name === chosen[0].tag);
    const doc = under(toolboxes, [toolbox])[0] ?? textIn(tag?.description) ?? listPaths(chosen);
    const relayed: Relayed = { description: { doc, methods }, types: importer.types };
    const describe = (_: unknown, context: ClassDecoratorContext) => annotate(context, RELAYED, relayed);
    return defineController(toolbox, Parent, [describe, ...decoratorsOf([toolbox])], actions) as Parent;
  });
}

function parentOf(options: FromOpenApiOptions): ControllerClass {
  if (!("extends" in options) || options.extends === Controller) return Controller as never;
  // Also throws for `undefined`, as from a circular import, which would leave every operation unguarded.
  const [action] = lineageOf(options.extends!).actions.keys();
  if (action === undefined) return options.extends!;
  throw new TypeError(`Cannot extend ${options.extends!.name}: every toolbox would inherit its action "${action}"`);
}

/** The parameters that the options fill in, as in `header x-api-key`. */
function suppliedBy({ headers, query, forwardHeaders = [] }: FromOpenApiOptions): Set<string> {
  const names = (option: string, values: typeof headers) =>
    typeof values === "object" ? checkedValues(option, values).map(([name]) => name) : [];
  return new Set([
    ...[...names("headers", headers), ...forwardHeaders].map((name) => `header ${name.toLowerCase()}`),
    ...names("query", query).map((name) => `query ${name}`),
  ]);
}

function credentialsIn(document: Document): Set<string> {
  const schemes = Object.values(nodeOf(nodeOf(document.root.components).securitySchemes));
  return new Set(
    schemes.map((scheme) => document.resolved(scheme)).filter(({ type }) => type === "apiKey")
      .map(({ in: place, name }) => `${place} ${place === "header" ? String(name).toLowerCase() : name}`),
  );
}

function baseUrlOf({ root, url }: Document, { baseUrl, fetch, allowedOrigins = [] }: FromOpenApiOptions): URL {
  if (baseUrl !== undefined) return new URL(baseUrl);
  const [{ url: template = "/", variables } = {}] = nodesOf(root.servers);
  const text = String(template).replace(/\{([^{}]*)\}/g, (_, name) => String(nodeOf(nodeOf(variables)[name]).default));
  const server = URL.parse(text, url ?? (fetch && "http://localhost"));
  if (!server || !isBaseUrl(server.href)) throw new TypeError('Cannot tell where the service is: give "baseUrl"');
  // Whoever serves a document must not choose where the credentials go.
  if (!url || [url, ...allowedOrigins].some((it) => new URL(it).origin === server.origin)) return server;
  throw new TypeError(`The document names a server at another origin: to call it, give "baseUrl" as "${server}"`);
}

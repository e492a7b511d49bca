import type { AnyElysia } from "elysia";
import type { MethodDescription, ResultDescription, Segment } from "../../core/mod.ts";
import { freeName, type JsonSchema, mergeIntersection, param, type TSchema, withNote } from "../../schema/mod.ts";
import { place } from "./paths.ts";
import type { Address } from "./route-finder.ts";
import {
  type Field,
  fieldsOf,
  isForm,
  isOptional,
  isStandard,
  type Models,
  plainSchema,
  unchecked,
} from "./schemas.ts";

type Schemas = Partial<Record<"params" | "query" | "headers" | "body" | "response", unknown>>;

/** What Elysia keeps of a route's options, with those of its guards, groups and macros merged in. */
interface Hooks extends Schemas {
  readonly standaloneValidator?: readonly Schemas[];
  readonly parse?: readonly { readonly fn: unknown }[];
  readonly detail?: {
    readonly hide?: boolean;
    readonly tags?: readonly string[];
    readonly operationId?: string;
    readonly summary?: string;
    readonly description?: string;
    readonly deprecated?: boolean;
  };
}

/** An Elysia route, in the terms of the route table. */
export interface ElysiaRoute extends Address {
  readonly segments: readonly Segment[];
  readonly params: Readonly<Record<string, TSchema>>;
  readonly body: TSchema | undefined;
  readonly described: MethodDescription;
  readonly tag: string | undefined;
  readonly operationId: string | undefined;
  /** The parser that the route insists on, such as `formdata`. */
  readonly parser: string | undefined;
  /** True if the query has a Standard Schema, for which Elysia reads lists differently. */
  readonly standardQuery: boolean;
}

const VERBS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const GLOB_NOTE = "The rest of the path, percent-encoded.";

/** The routes of an Elysia app that can be tools. */
export function routesOf(elysia: AnyElysia, warn: (message: string) => void): ElysiaRoute[] {
  const models = (elysia as unknown as { definitions: { type: Models } }).definitions.type;
  const shown = elysia.routes.filter(({ method, hooks }) => VERBS.includes(method) && !hooks?.detail?.hide);
  const taken = new Set<string>();
  const placed = new Map<Address, Segment[]>();
  // A route that spells a path out has it before one that only reaches it by leaving a param out.
  for (const route of shown.toSorted((a, b) => +a.path.includes("?") - +b.path.includes("?"))) {
    try {
      placed.set(route, place(route, taken));
    } catch (error) {
      warn(`Cannot make a tool of ${route.method} ${route.path}: ${(error as Error).message}`);
    }
  }
  return shown.filter((route) => placed.has(route))
    .map((route) => describe(route, placed.get(route)!, route.hooks ?? {}, models));
}

function describe({ method, path }: Address, segments: Segment[], hooks: Hooks, models: Models): ElysiaRoute {
  const declared = (part: keyof Schemas): unknown[] =>
    [...hooks.standaloneValidator ?? [], hooks].flatMap((schemas) => schemas[part] ?? []);
  const resolved = (part: keyof Schemas): unknown[] =>
    declared(part).map((schema) => typeof schema === "string" ? models[schema] : schema);
  const fields = (part: keyof Schemas): Map<string, Field> =>
    new Map(declared(part).flatMap((schema) => [...fieldsOf(plainSchema(schema, models), !isOptional(schema))]));

  const params = new Map<string, TSchema>();
  const add = (name: string, field: Field, header?: string): void => {
    const key = freeName(name, (it) => params.has(it) || it === "body");
    params.set(key, param(unchecked(field), header ? { header } : { name }));
  };
  const pathFields = fields("params");
  for (const { kind, name } of segments.filter(({ kind }) => kind !== "literal")) {
    const schema = pathFields.get(kind === "glob" ? "*" : name)?.schema ?? { type: "string" };
    add(name, { schema: kind === "glob" ? withNote(schema, GLOB_NOTE) : schema, required: kind === "param" });
  }
  for (const [name, field] of fields("query")) if (!params.has(name)) add(name, field);
  for (const [name, field] of fields("headers")) add(name, field, name);

  const { summary, description, deprecated, tags, operationId } = hooks.detail ?? {};
  return {
    method,
    path,
    segments,
    params: Object.fromEntries(params),
    body: bodyOf(method, declared("body"), models),
    described: {
      doc: [...new Set([summary, description].filter(Boolean))].join("\n\n") || `${method} ${path}`,
      deprecated: deprecated ? "" : undefined,
      returns: resultsOf(declared("response").at(-1), models),
    },
    tag: tags?.[0],
    operationId,
    parser: hooks.parse?.map(({ fn }) => fn).find((fn) => typeof fn === "string") ??
      (resolved("body").some(isForm) ? "formdata" : undefined),
    standardQuery: resolved("query").some(isStandard),
  };
}

function bodyOf(method: string, declared: readonly unknown[], models: Models): TSchema | undefined {
  if (method === "GET" || method === "DELETE" && declared.length === 0) return undefined;
  // A handler may read a body that it has no schema for.
  if (declared.length === 0) return unchecked({ schema: { description: "Any JSON, if needed" }, required: false });
  const schemas: JsonSchema[] = declared.map((schema) => plainSchema(schema, models));
  const schema = schemas.length === 1 ? schemas[0] : mergeIntersection({ allOf: schemas });
  return unchecked({ schema, required: !declared.every(isOptional) });
}

function resultsOf(response: unknown, models: Models): ResultDescription[] {
  if (response === undefined) return [{ kind: "response" }];
  const keys = typeof response === "object" ? Object.keys(response!) : [];
  const byStatus = keys.length > 0 && keys.every((key) => /^\d{3}$/.test(key)) ? response! : { 200: response };
  return Object.entries(byStatus).map(([code, declared]) => {
    const [status, schema] = [Number(code), plainSchema(declared, models, "output")];
    if (schema.type === "void" || schema.type === "undefined") return { kind: "empty", status };
    return schema.format === "binary" ? { kind: "binary", status } : { kind: "value", status, schema };
  });
}

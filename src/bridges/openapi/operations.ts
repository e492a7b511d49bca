import {
  formatPattern,
  type MethodDescription,
  parsePattern,
  type ResultDescription,
  type Segment,
} from "../../core/mod.ts";
import { essenceOf, isJsonType, JSON_TYPE, MULTIPART, OCTET_STREAM, URL_ENCODED } from "../../http/mod.ts";
import { adopt, type AnySchema, freeName, hasFile, type JsonSchema, schemaOf } from "../../schema/mod.ts";
import type { ForeignRoute } from "../common/mod.ts";
import { type Document, METHODS, type Node, nodeOf, nodesOf, textIn } from "./document.ts";
import { Schemas } from "./schemas.ts";
import { type Style, styleOf } from "./styles.ts";

/** An operation as the document has it. */
export interface Listed extends ForeignRoute {
  readonly node: Node;
  /** The parameters of its path, which its own override. */
  readonly shared: unknown;
}

/** A parameter, with the key of the argument that gives its value. */
export interface Parameter extends Style {
  readonly key: string;
  readonly name: string;
  readonly in: string;
}

/** An operation that can be called. */
export interface Imported {
  readonly method: string;
  readonly path: string;
  readonly parameters: readonly Parameter[];
  readonly params: Readonly<Record<string, AnySchema>>;
  readonly body?: { readonly type: string; readonly schema: AnySchema; readonly encoding: Node };
  readonly accept: string;
  /** The response headers that the document names, in lower case. */
  readonly responseHeaders: readonly string[];
  readonly described: MethodDescription;
}

// An argument must not say who is calling, where the request goes, or how it is framed.
const RESERVED_HEADER =
  /^(accept(-encoding)?|authorization|connection|content-(type|length)|cookie|expect|forwarded|host|origin|proxy-.*|te|transfer-encoding|upgrade|x-(forwarded-.*|real-ip|http-method.*|method-override|(original|rewrite)-ur[il]))$/i;

/** Every operation, in an order that does not depend on the document's, so that names stay as they are. */
export function listOperations(document: Document, warn: (message: string) => void): Listed[] {
  return Object.keys(nodeOf(document.root.paths)).filter((path) => !path.startsWith("x-")).sort().flatMap((path) => {
    const segments = path.split("/").filter(Boolean)
      .map((part): Segment => ({ kind: part.includes("{") ? "param" : "literal", name: part.replace(/[{}]/g, "") }));
    const attempt = (label: string, part: unknown): Node | undefined => {
      try {
        return document.resolved(part);
      } catch (error) {
        warn(`Cannot import ${label}: ${(error as Error).message}`);
      }
    };
    const item = attempt(path, nodeOf(document.root.paths)[path]) ?? {};
    return METHODS.filter((key) => item[key]).flatMap((key) => {
      const method = key.toUpperCase();
      const node = attempt(`${method} ${path}`, item[key]);
      if (!node) return [];
      const [tag, operationId] = [textIn(nodeOf(node.tags)[0]), textIn(node.operationId)];
      return { method, path, segments, tag, operationId, node, shared: item.parameters };
    });
  });
}

/** Reads the operations of one document. */
export class Importer {
  readonly #inputs: Schemas;
  readonly #outputs: Schemas;
  readonly #shapes = new Set<string>();

  /** `supplied` holds the parameters that are no arguments, as in `header x-api-key`. */
  constructor(private readonly document: Document, private readonly supplied: ReadonlySet<string>) {
    this.#inputs = new Schemas(document, "input");
    this.#outputs = new Schemas(document, "output");
  }

  get types(): Record<string, JsonSchema> {
    return this.#outputs.named;
  }

  /** Throws, saying why, for an operation that could not be called as the document says. */
  import({ method, path, node, shared }: Listed): Imported {
    if (!["GET", "POST", "PUT", "PATCH", "DELETE"].includes(method)) throw new TypeError(`${method} makes no tool`);
    if (!/^\/[^?#\\]*$/.test(path) || /\/(\.|%2e){1,2}(\/|$)/i.test(path)) {
      throw new TypeError("its path is not a plain one");
    }
    const declared = new Map<string, Node>();
    // A part of the path that nothing declares is text.
    for (const [, name] of path.matchAll(/\{([^{}]*)\}/g)) declared.set(`path ${name}`, { name, in: "path" });
    for (const given of [...nodesOf(shared), ...nodesOf(node.parameters)]) {
      const it = this.document.resolved(given);
      if (typeof it.name !== "string") throw new TypeError("a parameter has no name");
      const id = `${it.in} ${it.in === "header" ? it.name.toLowerCase() : it.name}`;
      const isSupplied = this.supplied.has(id) || it.in === "header" && RESERVED_HEADER.test(it.name);
      if (!isSupplied && (it.in !== "path" || declared.has(id))) declared.set(id, it);
    }

    const params: Record<string, AnySchema> = {};
    const parameters = [...declared.values()].map((it): Parameter => {
      const name = String(it.name);
      const wanted = name.replace(/\W+/g, "_").replace(/^_|_$/g, "").replace(/^(?=\d|$)/, "p");
      const key = freeName(wanted, (key) => key in params || key === "body");
      const [media] = Object.values(nodeOf(it.content));
      const schema = (media ? nodeOf(media).schema : it.schema) ?? { type: "string" };
      params[key] = this.#input(schema, it.description, it.in === "path" || it.required === true, `"${name}"`);
      return { key, name, in: String(it.in), ...styleOf(String(it.in), it), isJson: media !== undefined };
    });

    const responses = Object.entries(nodeOf(node.responses)).filter(([status]) => /^2/.test(status))
      .map(([status, response]) => [status, this.#attempt(() => this.document.resolved(response)) ?? {}] as const);
    const types = responses.flatMap(([, { content }]) => Object.keys(nodeOf(content)));
    const texts = [...new Set([textIn(node.summary), textIn(node.description)])].filter(Boolean);
    return {
      method,
      path,
      parameters,
      params,
      body: node.requestBody === undefined ? undefined : this.#body(method, this.document.resolved(node.requestBody)),
      accept: `${
        types.map(essenceOf).find((type) => isJsonType(type) && /^[\w./+-]+$/.test(type)) ?? JSON_TYPE
      }, */*;q=0.8`,
      responseHeaders: responses.flatMap(([, { headers }]) => Object.keys(nodeOf(headers))).map((it) =>
        it.toLowerCase()
      ),
      described: {
        doc: texts.join("\n\n") || `${method} ${path}`,
        deprecated: node.deprecated === true ? "" : undefined,
        returns: responses.length > 0 ? responses.map((it) => this.#result(...it)) : [{ kind: "response" }],
      },
    };
  }

  /** The operation's path as a route of this app. Where the router has no such pattern, it is the `fallback`. */
  routeOf({ method, path, parameters }: Imported, fallback: string): string {
    const keyOf = (name: string) => parameters.find((it) => it.in === "path" && it.name === name)!.key;
    const isPlain = path.split("/").every((part) => /^(\{[^{}]*\}|[\w.~@-]*)$/.test(part));
    const pattern = path.replace(/\{([^{}]*)\}/g, (_, name) => `:${keyOf(name)}`);
    const route = isPlain ? this.#attempt(() => formatPattern(parsePattern(pattern))) : undefined;
    const shape = `${method} ${route?.replace(/:\w+/g, ":")}`;
    if (route === undefined || this.#shapes.has(shape)) return fallback;
    this.#shapes.add(shape);
    return route;
  }

  #body(method: string, { content, required, description }: Node): Imported["body"] {
    const types = Object.keys(nodeOf(content));
    if (types.length === 0 || method === "GET" && required !== true) return undefined;
    if (method === "GET") throw new TypeError("a GET request cannot have a body");
    const media = (type: string) => nodeOf(nodeOf(content)[type]);
    const takesFile = (type: string) => hasFile(this.#inputs.convert(media(type).schema));
    const only = (wanted: string) => types.filter((type) => essenceOf(type) === wanted);
    const [chosen] = [
      ...only(MULTIPART).filter(takesFile),
      ...types.filter(isJsonType),
      ...only(URL_ENCODED),
      ...only(MULTIPART),
      ...types,
    ];
    const { schema, encoding } = media(chosen);
    const isBytes = schema === undefined || this.#inputs.convert(this.document.resolved(schema)).format === "binary";
    const essence = essenceOf(chosen);
    const type = !essence.includes("*") ? essence : isBytes && !isJsonType(essence) ? OCTET_STREAM : JSON_TYPE;
    const sent = this.#bodySchema(type, schema, isBytes);
    return { type, encoding: nodeOf(encoding), schema: this.#input(sent, description, required === true, "the body") };
  }

  /** What cannot be written from JSON, such as XML, is given as text or as a file. */
  #bodySchema(type: string, schema: unknown, isBytes: boolean): unknown {
    if (isJsonType(type)) return schema ?? { description: "Any JSON" };
    if (type === MULTIPART || type === URL_ENCODED) return schema ?? { type: "object" };
    const isText = /^text\/|[/+](xml|ya?ml)$/.test(type) || !isBytes && type !== OCTET_STREAM;
    if (!isText) return { type: "string", format: "binary" };
    const isString = this.document.resolved(schema).type === "string" && !isBytes;
    return isString ? schema : { type: "string", description: `Text in ${type}` };
  }

  #input(given: unknown, description: unknown, required: boolean, subject: string): AnySchema {
    const note = [...new Set([textIn(description), textIn(nodeOf(given).description)])].filter(Boolean).join("\n\n");
    const schema = {
      $schema: "https://json-schema.org/draft/2020-12/schema",
      ...this.#inputs.convert({ ...nodeOf(given), ...note && { description: note } }),
      "~optional": !required,
    } as AnySchema;
    // Fails now, for this operation alone, where the app would otherwise not start.
    schemaOf(adopt(schema, subject, "t.String()")).assertUsable(subject, "input");
    return schema;
  }

  #result(code: string, { content }: Node): ResultDescription {
    const status = Number(code) || 200;
    const types = Object.keys(nodeOf(content));
    if (types.length === 0) return { kind: "empty", status };
    const { schema: given } = nodeOf(nodeOf(content)[types.find(isJsonType) ?? "*/*"]);
    // A result that is badly described is no reason to lose the operation.
    const schema = given === undefined ? undefined : this.#attempt(() => this.#outputs.convert(given));
    return schema && schema.format !== "binary" ? { kind: "value", status, schema } : { kind: "response", status };
  }

  #attempt<Value>(step: () => Value): Value | undefined {
    try {
      return step();
    } catch {
      return undefined;
    }
  }
}

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { bundle } from "@scalar/json-magic/bundle";
import { upgradeFromTwoToThree } from "@scalar/openapi-upgrader/2.0-to-3.0";
import { readTextFile } from "../../util/mod.ts";
import { parseYaml } from "../../yaml/mod.ts";
import type { FromOpenApiOptions } from "./options.ts";
import { readLimited } from "./read-limited.ts";

/** A part of a document. Nothing about it can be relied on, since real documents break the rules. */
export type Node = Record<string, unknown>;

export const METHODS = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];
const UNREADABLE = "x-oribi-unreadable";
const MAX_BYTES = 128 * 1024 * 1024;

export const nodeOf = (value: unknown): Node => typeof value === "object" && value !== null ? value as Node : {};
export const nodesOf = (value: unknown): Node[] => Array.isArray(value) ? value.map(nodeOf) : [];
export const textIn = (value: unknown): string | undefined => typeof value === "string" && value.trim() || undefined;

/** An OpenAPI 3 document, with the files that it refers to inside it. */
export class Document {
  constructor(
    public root: Node,
    /** Where it was fetched from, if it was. */
    readonly url: URL | undefined,
  ) {}

  /** What a reference points at. */
  target(reference: string): unknown {
    const keys = reference.slice(2).split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    const step = (node: unknown, key: string) => nodeOf(node)[Object.hasOwn(nodeOf(node), key) ? key : decodeURI(key)];
    const found = reference.startsWith("#/") ? keys.reduce(step, this.root) : undefined;
    const failure = nodeOf(keys.slice(0, 2).reduce(step, this.root))[UNREADABLE];
    if (failure) throw new TypeError(String(failure));
    if (found !== undefined) return found;
    throw new TypeError(`the reference "${reference}" leads nowhere`);
  }

  /** A part with its references followed. What stands beside one overrides what it leads to. */
  resolved(value: unknown): Node {
    let node = nodeOf(value);
    for (let hops = 0; typeof node.$ref === "string"; hops++) {
      if (hops > 32) throw new TypeError(`the reference "${node.$ref}" leads to itself`);
      const { $ref, ...beside } = node;
      node = { ...nodeOf(this.target($ref)), ...beside };
    }
    return node;
  }
}

export async function loadDocument(source: object | string | URL, options: FromOpenApiOptions): Promise<Document> {
  const isValue = typeof source !== "string" && !(source instanceof URL);
  const url = !isValue && /^https?:/i.test(String(source)) ? new URL(source) : undefined;
  const origin = isValue ? undefined : url?.href ?? (source instanceof URL ? fileURLToPath(source) : resolve(source));
  const allowed = [url, ...options.allowedOrigins ?? []].flatMap((it) => it ? new URL(it).origin : []);

  async function read(location: string): Promise<unknown> {
    const isRemote = /^https?:/i.test(location);
    // A document that came from elsewhere must not name the files of this machine.
    if (!isRemote && (url || isValue)) throw new Error("only a document in a file may refer to other files");
    if (isRemote && !allowed.includes(new URL(location).origin)) {
      throw new Error(`add "${new URL(location).origin}" to "allowedOrigins"`);
    }
    const text = isRemote ? await download(new URL(location), options) : await readTextFile(location);
    if (text === undefined) throw new Error("there is no such file");
    // JSON is YAML too, but its own parser is a hundred times as fast.
    return /\.json$/i.test(location) ? JSON.parse(text) : parseYaml(text);
  }

  const name = url ? `"${url.origin}${url.pathname}"` : isValue ? "the document" : `"${source}"`;
  const root = nodeOf(
    isValue ? JSON.parse(JSON.stringify(source)) : await read(origin!).catch((cause) => {
      throw new Error(`Cannot import ${name}: ${cause.message.split(/:?\n/, 1)[0]}`, { cause });
    }),
  );
  // In YAML, a version without quotes is a number.
  const isSwagger = Number(root.swagger) === 2;
  if (!isSwagger && !/^3(\.[01](\.|$)|$)/.test(String(root.openapi))) {
    throw new TypeError(`Cannot import ${name}: it is not Swagger 2.0, OpenAPI 3.0 or OpenAPI 3.1`);
  }

  // A file that cannot be read costs only the operations that need it.
  const exec = async (location: string) => {
    const data = await read(location).catch(({ message }) => ({
      [UNREADABLE]: `cannot read "${location}": ${message}`,
    }));
    return { ok: true as const, data, raw: "" };
  };
  await bundle(root, { origin, treeShake: false, plugins: [{ type: "loader", validate: () => true, exec }] });
  const document = new Document(root, url);
  if (isSwagger) {
    inlineOperations(document);
    document.root = upgradeFromTwoToThree({ ...root, swagger: "2.0" });
  }
  return document;
}

async function download(url: URL, { baseUrl, headers, fetch: send }: FromOpenApiOptions): Promise<string> {
  const isService = baseUrl !== undefined && new URL(baseUrl).origin === url.origin;
  const request = new Request(url, {
    headers: isService && typeof headers === "object" ? headers as Record<string, string> : {},
    redirect: "manual",
    signal: AbortSignal.timeout(60_000),
  });
  const response = await (send && (isService || !baseUrl) ? send : fetch)(request);
  const text = new TextDecoder().decode(await readLimited(response, MAX_BYTES));
  if (response.ok) return text;
  const location = response.headers.get("location");
  throw new Error(`the server answered ${response.status}${location ? `: use the address "${location}"` : ""}`);
}

/** The upgrader does not look behind references, so it would miss a parameter or a response in another file. */
function inlineOperations(document: Document): void {
  const copy = (part: unknown): Node => {
    try {
      return structuredClone(document.resolved(part));
    } catch {
      // Reported when the operation is imported.
      return nodeOf(part);
    }
  };
  const paths = nodeOf(document.root.paths);
  for (const path of Object.keys(paths)) {
    const item = paths[path] = copy(paths[path]);
    const shared = nodesOf(item.parameters).map(copy);
    delete item.parameters;
    for (const method of METHODS.filter((method) => item[method])) {
      const operation = item[method] = copy(item[method]);
      // Swagger's default style for a list is not OpenAPI's.
      operation.parameters = [...structuredClone(shared), ...nodesOf(operation.parameters).map(copy)]
        .map((it) => it.type === "array" && it.in === "query" ? { collectionFormat: "csv", ...it } : it);
      const responses = nodeOf(operation.responses);
      for (const status of Object.keys(responses)) responses[status] = copy(responses[status]);
    }
  }
}

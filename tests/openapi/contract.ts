// deno-lint-ignore-file no-explicit-any
// Sends an app requests that are made from its OpenAPI document alone, and holds the answers to that document.
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import * as fc from "fast-check";
import { generateSync } from "json-schema-faker";
import { assert } from "../assert.ts";

export interface Trial {
  /** Sent with each request, such as a key. */
  readonly headers?: Record<string, string>;
  /** For each operation. */
  readonly runs: number;
}

const essence = (type: string | null) => type?.split(";")[0].trim() ?? "";
const matches = (type: string, range: string) => [type, type.replace(/\/.*/, "/*"), "*/*"].includes(range);

/** Tries every operation but the WebSockets, and gives the statuses that each answered with. */
export async function tryOperations(app: any, document: any, trial: Trial): Promise<Record<string, number[]>> {
  const schemas = new Schemas(document);
  const seen: Record<string, number[]> = {};
  for (const [path, operations] of Object.entries<any>(document.paths)) {
    for (const [verb, operation] of Object.entries<any>(operations)) {
      if (operation.responses[101]) continue;
      const statuses = new Set<number>();
      const types = Object.values<any>(operation.responses).flatMap(({ content = {} }) => Object.keys(content));
      const property = fc.asyncProperty(
        fc.noShrink(fc.nat()),
        fc.constantFrom(undefined, ...Object.keys(operation.requestBody?.content ?? {})),
        fc.subarray([...new Set(types)], { maxLength: Math.min(2, new Set(types).size) }),
        async (seed, bodyType, accept) => {
          const { url, headers, body } = requestFor(path, operation, bodyType, schemas.generator(seed));
          if (accept.length > 0) headers.set("accept", accept.join(", "));
          for (const [name, value] of Object.entries(trial.headers ?? {})) headers.set(name, value);
          const response = await app.fetch(new Request(url, { method: verb.toUpperCase(), headers, body }));
          statuses.add(response.status);
          await checkResponse(`${verb} ${url} ${[...headers].join(" ")} ${body}`, response, operation, schemas);
        },
      );
      await fc.assert(property, { seed: 14, numRuns: trial.runs, endOnFailure: true, includeErrorInReport: true });
      seen[operation.operationId] = [...statuses].sort();
    }
  }
  return seen;
}

/** Validates and generates values for the schemas of one document. */
class Schemas {
  readonly #ajv = (addFormats as any)(new Ajv2020({ strict: false }));
  readonly #checks = new Map<object, any>();
  readonly #defs: object;

  constructor(document: any) {
    this.#defs = document.components.schemas;
  }

  #whole(schema: object): any {
    return JSON.parse(JSON.stringify({ ...schema, $defs: this.#defs }).replaceAll("#/components/schemas/", "#/$defs/"));
  }

  resolve(schema: any): any {
    return schema.$ref ? this.resolve((this.#defs as any)[schema.$ref.split("/").at(-1)]) : schema;
  }

  /** What is wrong with a value, or `undefined`. */
  fault(schema: object, value: unknown): string | undefined {
    if (!this.#checks.has(schema)) this.#checks.set(schema, this.#ajv.compile(this.#whole(schema)));
    const check = this.#checks.get(schema);
    return check(value) ? undefined : this.#ajv.errorsText(check.errors);
  }

  generator(seed: number): Generator {
    const formats = { binary: () => "bytes" };
    return {
      schemas: this,
      coin: () => (seed = Math.imul(seed, 1103515245) + 12345 >>> 0) >>> 16 & 1,
      // The generator slips now and then, so Ajv has the last word on what is valid.
      value: (schema, isUsable = () => true) => {
        for (let attempt = 0; attempt < 50; attempt++) {
          seed = Math.imul(seed, 1103515245) + 12345 >>> 0;
          const useExamplesValue = (seed >>> 16) % 3 > 0;
          const value = generateSync(this.#whole(schema), { seed, useExamplesValue, formats, maxDepth: 4 });
          if (!this.fault(schema, value) && isUsable(value)) return value;
        }
        throw new Error(`No valid value was found for ${JSON.stringify(schema)}`);
      },
    };
  }
}

interface Generator {
  readonly schemas: Schemas;
  coin(): number;
  value(schema: object, isUsable?: (value: any) => boolean): any;
}

const asText = (value: unknown) => typeof value === "object" ? JSON.stringify(value) : String(value);
/** OpenAPI has no way to write `null`, an empty list or an empty item as text. */
const hasText = (value: any): boolean => value !== null && [value].flat().length > 0 && ![value].flat().includes("");

function requestFor(path: string, operation: any, bodyType: string | undefined, generate: Generator) {
  const [query, headers] = [new URLSearchParams(), new Headers()];
  for (const { name, in: place, required, schema, content, example } of operation.parameters ?? []) {
    if (!required && generate.coin()) continue;
    // An example names something that exists, and so leads past the 404.
    const value = example !== undefined && generate.coin() + generate.coin() > 0
      ? example
      : generate.value(schema ?? content["application/json"].schema, hasText);
    const items = (content ? [value] : [value].flat()).map(asText);
    if (place === "path") path = path.replace(`{${name}}`, items.map(encodeURIComponent).join(","));
    else if (place === "header") headers.set(name, items.join(","));
    else for (const item of items) query.append(name, item);
  }
  const { required, content } = operation.requestBody ?? {};
  const range = bodyType ?? (required ? Object.keys(content)[0] : undefined);
  const type = range?.replace("*/*", "application/octet-stream").replace("*", "png");
  if (type && type !== "multipart/form-data") headers.set("content-type", type);
  return { url: `http://app.test${path}?${query}`, headers, body: type && bodyFor(type, content[range!], generate) };
}

function bodyFor(type: string, { schema, encoding = {} }: any, generate: Generator): BodyInit {
  const { properties = {}, format } = generate.schemas.resolve(schema);
  if (format === "binary") return "bytes";
  if (type === "text/plain") return generate.value(schema, hasText);
  // JSON is YAML too.
  if (!type.includes("form")) return JSON.stringify(generate.value(schema));
  const form = type === "multipart/form-data" ? new FormData() : new URLSearchParams();
  const fields = generate.value(
    schema,
    (value) => Object.keys(value).length > 0 && Object.values(value).every(hasText),
  );
  for (const [name, value] of Object.entries(fields)) {
    const isFile = (properties[name]?.items ?? properties[name])?.format === "binary";
    const fileType = encoding[name]?.contentType.split(", ")[0].replace("*", "png");
    for (const item of [value].flat()) {
      form.append(name, (isFile ? new File([item as string], "upload", { type: fileType }) : asText(item)) as string);
    }
  }
  return form;
}

async function checkResponse(request: string, response: Response, operation: any, schemas: Schemas): Promise<void> {
  const { status, headers } = response;
  const [text, type] = [await response.text(), essence(headers.get("content-type"))];
  const said = `${request}\nwas answered with ${status} ${type} ${text.slice(0, 500)}\n`;
  // An action may refuse a request for its meaning, but only Oribi's check of its form gives `issues`.
  assert.ok(![406, 413, 415, 422].includes(status) && !text.includes('"issues":'), `${said}which refuses its form`);
  // `default` does not count, since it would let anything pass.
  const listed = operation.responses[status] ?? operation.responses[`${String(status)[0]}XX`];
  assert.ok(listed, `${said}whose status is not listed`);

  for (const [name, { required, schema }] of Object.entries<any>(listed.headers ?? {})) {
    const value = headers.get(name);
    if (value === null) assert.ok(!required, `${said}which lacks ${name}`);
    else {assert.equal(
        schemas.fault(schema, schema.type === "string" ? value : JSON.parse(value)),
        undefined,
        said + name,
      );}
  }
  if (text === "" && type === "") return assert.ok(!listed.content || status >= 400, `${said}which lacks its content`);
  const range = Object.keys(listed.content ?? {}).find((range) => matches(type, range));
  assert.ok(range, `${said}whose type is not listed`);
  if (!type.endsWith("json")) return;
  const fault = schemas.fault(listed.content[range].schema, JSON.parse(text));
  assert.equal(fault, undefined, `${said}whose shape is not listed: ${fault}`);
}

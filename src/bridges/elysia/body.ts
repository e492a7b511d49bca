import { InvalidParamError, JSON_TYPE, MULTIPART, parseIfJson, toExactJson, URL_ENCODED } from "../../http/mod.ts";
import { hasFile, type JsonSchema } from "../../schema/mod.ts";
import type { ElysiaRoute } from "./routes.ts";
import { fieldsOf } from "./schemas.ts";

const BYTES_TYPE = "application/octet-stream";
const PARSERS: Readonly<Record<string, string>> = {
  formdata: MULTIPART,
  urlencoded: URL_ENCODED,
  text: "text/plain",
  arrayBuffer: BYTES_TYPE,
};

/** A JSON value as the body that a route takes. A form brings its own media type. */
export function encodeBody(
  { body: schema, parser }: ElysiaRoute,
  given: unknown,
  jsonDepth: number,
): { body?: BodyInit; type?: string } {
  const value = schema && intended(given, schema, jsonDepth);
  if (value === undefined || !schema) return {};
  const inferred = hasFile(schema) ? MULTIPART : schema.type === "Uint8Array" ? BYTES_TYPE : JSON_TYPE;
  const type = parser ? PARSERS[parser] ?? parser : inferred;
  switch (type) {
    case MULTIPART:
      return { body: formOf(schema, value) };
    case URL_ENCODED:
      return { type, body: new URLSearchParams(entriesOf(value).map(([name, item]) => [name, textOf(item)])) };
    case "text/plain":
      return { type, body: textOf(value) };
    case BYTES_TYPE:
      return { type, body: bytesOf(value, "body") };
    default:
      return { type: JSON_TYPE, body: toExactJson(value) };
  }
}

/** A value as the text of a path, a query or a form. */
export function textOf(value: unknown): string {
  return typeof value === "object" ? toExactJson(value) : String(value);
}

/** Models often send an object or a list as JSON in a string, and `null` for one that they mean to leave out. */
function intended(body: unknown, schema: JsonSchema, jsonDepth: number): unknown {
  const members = (schema.anyOf as JsonSchema[] | undefined) ?? [schema];
  const others = members.filter(({ type }) => type !== "null");
  if (!others.every(isStructured)) return body;
  if (body === null && others.length === members.length) return undefined;
  return typeof body === "string" ? parseIfJson(body, jsonDepth, true) : body;
}

function isStructured({ type, anyOf }: JsonSchema): boolean {
  return type === "object" || type === "array" || Array.isArray(anyOf) && anyOf.every(isStructured);
}

function formOf(schema: JsonSchema, value: unknown): FormData {
  const fields = fieldsOf(schema);
  const form = new FormData();
  for (const [name, field] of Object.entries(Object(value))) {
    if (field === null) continue;
    if (!hasFile(fields.get(name)?.schema ?? {})) form.append(name, textOf(field));
    else for (const file of [field].flat()) form.append(name, fileOf(file, name));
  }
  return form;
}

function entriesOf(value: unknown): [string, unknown][] {
  return Object.entries(Object(value)).flatMap(([name, field]) =>
    [field ?? []].flat().map((item): [string, unknown] => [name, item])
  );
}

function fileOf(value: unknown, field: string): File {
  const { data, name = field, type = "" } = Object(value);
  return new File([bytesOf(data, `${field}.data`)], String(name), { type: String(type) });
}

function bytesOf(value: unknown, name: string): Uint8Array<ArrayBuffer> {
  try {
    if (typeof value === "string") return Uint8Array.fromBase64(value);
  } catch {
    // Refused below, as any other value is.
  }
  throw new InvalidParamError([{ name, in: "body", message: "Expected bytes in base64" }]);
}

import { JSON_TYPE, MULTIPART, OCTET_STREAM, parseIfJson, URL_ENCODED } from "../../http/mod.ts";
import { hasFile, type JsonSchema } from "../../schema/mod.ts";
import { encodeBody, type Encoded, fileOf, textOf } from "../common/mod.ts";
import type { ElysiaRoute } from "./routes.ts";
import { fieldsOf } from "./schemas.ts";

const PARSERS: Readonly<Record<string, string>> = {
  formdata: MULTIPART,
  urlencoded: URL_ENCODED,
  text: "text/plain",
  arrayBuffer: OCTET_STREAM,
};

/** A JSON value as the body that a route takes. A form brings its own media type. */
export function bodyFor(
  { body: schema, parser }: ElysiaRoute,
  given: unknown,
  jsonDepth: number,
): Encoded {
  const value = schema && intended(given, schema, jsonDepth);
  if (value === undefined || !schema) return {};
  const inferred = hasFile(schema) ? MULTIPART : schema.type === "Uint8Array" ? OCTET_STREAM : JSON_TYPE;
  const type = parser ? PARSERS[parser] ?? parser : inferred;
  const fields = fieldsOf(schema);
  return encodeBody(Object.values(PARSERS).includes(type) ? type : JSON_TYPE, value, {
    pairs: (name, field) => [field ?? []].flat().map((item) => [name, textOf(item)]),
    parts(name, field) {
      if (field === null) return [];
      if (!hasFile(fields.get(name)?.schema ?? {})) return [[name, textOf(field)]];
      return [field].flat().map((file) => [name, fileOf(file, name)]);
    },
  });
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

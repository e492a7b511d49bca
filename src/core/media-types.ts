// The media types of one route. The checks and the OpenAPI document both ask here, so they cannot differ.
import { essenceOf, fitsRange, JSON_TYPE, MULTIPART, OCTET_STREAM, suffixTypeOf, URL_ENCODED } from "../http/mod.ts";
import { hasFile, isSchema, type JsonSchema, propertiesOf, requiredOf, schemaOf } from "../schema/mod.ts";
import { BinaryBody } from "./raw-body.ts";
import type { ActionInfo, ControllerInfo } from "./table.ts";

/** The only media types that a request's body may have, or `undefined` if it may have any that can be read. */
export function acceptedTypes(action: ActionInfo, strict: boolean): readonly string[] | undefined {
  const { accepts, body, controller: { consumes, implied }, inputs } = action;
  if (accepts || !strict || implied.consumes.length === 0) return accepts;
  const files = inputs.filter((input) => input.in === "form");
  const binary = BinaryBody.of(action);
  const declared = body && !binary ? schemaOf(body).jsonSchema("input", "declared") : {};
  const upload = files.length > 0 || hasFile(declared) ? [MULTIPART] : [];
  if (!body || files.some(({ required }) => required) || needsFile(declared)) return upload;
  return [...upload, ...binary?.ranges ?? [], ...consumes.filter((type) => !implied.consumes.includes(type))];
}

/** The media types in which a controller writes values, the default first, unless a route names others. */
export function offeredTypes({ produces, implied }: ControllerInfo, strict: boolean): readonly string[] {
  return strict ? produces.filter((type) => !implied.produces.includes(type)) : produces;
}

/** The media types among which `Accept` picks for a value that an action returns. */
export function valueTypes({ contentType, controller, produces }: ActionInfo, strict: boolean): readonly string[] {
  if (contentType !== undefined) return [essenceOf(contentType)];
  if (!produces) return offeredTypes(controller, strict);
  // Text needs no responder, so it can have any type. A type that has one goes first, and the rest are for files.
  const written = produces.filter((type) => isAmong(controller.produces, type));
  return written.length > 0 ? written : produces.filter((type) => !type.endsWith("*"));
}

/** The media types and ranges of the file, bytes, stream or `Response` that an action returns. */
export function fileTypes({ contentType, produces }: ActionInfo): readonly string[] | undefined {
  return contentType === undefined ? produces : [essenceOf(contentType)];
}

/** Throws for an `accepts` that the route could not keep. */
export function checkAccepts(action: ActionInfo): void {
  const { accepts, body, controller, inputs, verb } = action;
  if (!accepts) return;
  if (verb === "GET") throw new TypeError('a GET request has no body: drop "accepts", or use another verb');
  const files = inputs.filter((input) => input.in === "form");
  if (files.length > 0 && !accepts.includes(MULTIPART)) {
    throw new TypeError(`the file "${files[0].key}" can come only in "${MULTIPART}": add that to "accepts"`);
  }
  const binary = BinaryBody.of(action);
  const kinds = body ? schemaOf(body).kinds : [];
  for (const type of accepts) {
    const refuse = (reason: string): never => {
      throw new TypeError(`cannot accept "${type}": ${reason}`);
    };
    if (type !== MULTIPART && files.some(({ required }) => required)) refuse("it cannot carry the route's file");
    // Without a schema, the action reads the body itself.
    if (!body || binary?.takes(type)) continue;
    if (!isAmong(controller.consumes, type)) refuse("nothing reads it, so add a @Parser");
    if (!controller.implied.consumes.includes(type)) continue;
    if (type === "text/plain" ? !takesText(kinds) : !kinds.some((kind) => /^(object|intersection|any)$/.test(kind))) {
      refuse("it cannot carry a body of this schema");
    }
    if (type === URL_ENCODED && needsFile(schemaOf(body).jsonSchema("input", "declared"))) {
      refuse("it cannot carry the route's file");
    }
  }
}

/** True if a body of these kinds can be sent as plain text. */
export function takesText(kinds: readonly string[]): boolean {
  return kinds.some((kind) => !["object", "intersection", "array", "null"].includes(kind));
}

/** True if a `Content-Type` is one of these types or ranges. */
export function isOneOf(ranges: readonly string[], contentType: string | null | undefined): boolean {
  const type = contentType === JSON_TYPE ? contentType : essenceOf(contentType ?? OCTET_STREAM);
  return ranges.some((range) => fitsRange(type, range));
}

function isAmong(codecTypes: readonly string[], type: string): boolean {
  return codecTypes.includes(type) || codecTypes.includes(suffixTypeOf(type));
}

/** True for an object that requires a file, or a list of them. */
function needsFile(schema: JsonSchema): boolean {
  const isFile = ({ format, items }: JsonSchema): boolean => format === "binary" || isSchema(items) && isFile(items);
  return requiredOf(schema).some((name) => isFile(propertiesOf(schema)[name] ?? {}));
}

import { acceptedTypes, BinaryBody, inputDoc, isOneOf, type ParamInfo } from "../core/mod.ts";
import { JSON_TYPE, MULTIPART, URL_ENCODED } from "../http/mod.ts";
import {
  allSchemas,
  hasFile,
  type JsonSchema,
  mergeIntersection,
  propertiesOf,
  schemaOf,
  type TSchema,
} from "../schema/mod.ts";
import { BYTES, type Content, type RequestBody } from "./model.ts";
import { membersOf } from "./parameters.ts";
import type { Sources } from "./sources.ts";

/** An action's body and its file params, in each media type that can carry them. */
export function requestBodyOf(sources: Sources): RequestBody | undefined {
  const { body, bodyRequired, inputs, name } = sources.action;
  const files = inputs.filter((input) => input.in === "form");
  const accepted = acceptedTypes(sources.action, sources.settings.strict);
  if (!body && files.length === 0 && !accepted?.length) return undefined;

  const needsFile = files.some(({ required }) => required);
  const declared = body && asDeclared(body);
  const binary = BinaryBody.of(sources.action);
  const isUpload = files.length > 0 || declared && hasFile(declared) && !binary;
  // Tools offer the first type, so an upload leads with the one that is made for files.
  const upload: Content = isUpload ? { [MULTIPART]: multipart(files, sources) } : {};
  const readable = { ...upload, ...body && !needsFile && bodyContent(body, binary, sources), ...upload };
  const listed = sources.action.accepts?.map((type) => [type, readable[type] ?? otherContent(type, binary, sources)]) ??
    Object.entries(readable).filter(([type]) => !accepted || isOneOf(accepted, type));
  return {
    description: sources.paramDoc(name, "body"),
    required: bodyRequired || needsFile,
    content: Object.fromEntries(listed),
  };
}

/** For a type that only the route's `accepts` names. */
function otherContent(type: string, binary: BinaryBody | undefined, sources: Sources): Content[string] {
  const { body, inputs } = sources.action;
  if (body) return { schema: binary?.takes(type) ? BYTES : sources.input(body) };
  if (type !== URL_ENCODED && type !== MULTIPART) return { schema: {} };
  // A form can stand in for the query.
  const fields = inputs.filter((input) => input.in === "query").map((
    { name, schema },
  ) => [name, sources.input(schema)]);
  return { schema: { type: "object", properties: Object.fromEntries(fields) } };
}

/** A JSON Schema in which files and bytes have not yet taken the form of any one media type. */
function asDeclared(schema: TSchema): JsonSchema {
  return schemaOf(schema).jsonSchema("input", "declared");
}

function bodyContent(body: TSchema, binary: BinaryBody | undefined, sources: Sources): Content {
  const schema = sources.input(body);
  const declared = asDeclared(body);
  const isRaw = binary?.isAlone;
  const members = membersOf(schema, sources.types);
  const isObject = ({ type, allOf }: JsonSchema): boolean => type === "object" || allOf !== undefined;
  const carries = (type: string): boolean => {
    if (type === "text/plain") return !isRaw && members.some(({ type }) => type === "string" || type === undefined);
    return type !== URL_ENCODED && type !== MULTIPART || members.some(isObject) && !hasFile(declared);
  };
  const parsed = sources.action.controller.consumes.filter(carries)
    .map((type) => [type, { schema: isRaw && type !== JSON_TYPE ? BYTES : schema }]);
  const bytes = declared.format === "binary" ? sources.input(body, "binary") : BYTES;
  return Object.fromEntries([...binary?.types.map((type) => [type, { schema: bytes }]) ?? [], ...parsed]);
}

function multipart(files: readonly ParamInfo[], sources: Sources): Content[string] {
  const { body } = sources.action;
  const required = files.filter((file) => file.required).map(({ name }) => name);
  const properties = files.map((file) => {
    const { name, schema } = file;
    const description = asDeclared(schema).description ?? inputDoc(sources.description, sources.action, file);
    return [name, { ...sources.input(schema, "binary"), ...description !== undefined && { description } }];
  });
  const params = { type: "object", properties: Object.fromEntries(properties), ...required.length > 0 && { required } };
  const fields = body && sources.input(body, "binary");

  const declared = Object.entries(propertiesOf(body ? asDeclared(body) : {}))
    .concat(files.map(({ name, schema }) => [name, asDeclared(schema)]));
  const encoding = declared.flatMap(([name, schema]) => {
    const mediaTypes = allSchemas(schema).flatMap(({ mediaTypes }) => mediaTypes as string[] | undefined ?? []);
    return mediaTypes.length > 0 ? [[name, { contentType: mediaTypes.join(", ") }]] : [];
  });
  return {
    schema: !fields ? params : files.length === 0 ? fields : mergeIntersection({
      allOf: [sources.types.resolve(fields), params],
    }),
    encoding: encoding.length > 0 ? Object.fromEntries(encoding) : undefined,
  };
}

import { type JsonSchema, mapValues } from "../schema/mod.ts";
import type { SecurityRequirement } from "./options.ts";

// The parts of OpenAPI that Oribi writes. A field that is `undefined` is left out of the document.

export type Content = Record<string, { schema?: JsonSchema; encoding?: Record<string, { contentType: string }> }>;

/** A body that is not structured. */
export const BYTES: JsonSchema = { type: "string", format: "binary" };

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  description?: string;
  required?: boolean;
  deprecated?: boolean;
  explode?: boolean;
  schema?: JsonSchema;
  content?: Content;
  example?: unknown;
  examples?: Record<string, { value: unknown }>;
}

export interface RequestBody {
  description?: string;
  required: boolean;
  content: Content;
}

export interface Header {
  description?: string;
  required?: boolean;
  deprecated?: boolean;
  schema: JsonSchema;
}

export interface ResponseObject {
  description: string;
  headers?: Record<string, Header>;
  content?: Content;
}

/** One way in which an operation can answer. Several may have the same status. */
export interface Answer extends Partial<ResponseObject> {
  readonly status: number | "3XX" | "default";
}

export interface OperationObject {
  operationId: string;
  tags: string[];
  summary?: string;
  description?: string;
  deprecated?: boolean;
  security?: readonly SecurityRequirement[];
  parameters?: Parameter[];
  requestBody?: RequestBody;
  responses: Record<string, ResponseObject>;
}

/** Copies an operation with each of its schemas rewritten. */
export function mapSchemas(operation: OperationObject, rewrite: (schema: JsonSchema) => JsonSchema): OperationObject {
  const inSchema = <Holder extends { schema?: JsonSchema }>(holder: Holder): Holder =>
    holder.schema ? { ...holder, schema: rewrite(holder.schema) } : holder;
  const inContent = <Holder extends { content?: Content }>(holder: Holder): Holder =>
    holder.content ? { ...holder, content: mapValues(holder.content, inSchema) } : holder;
  return {
    ...operation,
    parameters: operation.parameters?.map(inSchema).map(inContent),
    requestBody: operation.requestBody && inContent(operation.requestBody),
    responses: mapValues(operation.responses, (response) => ({
      ...inContent(response),
      headers: response.headers && mapValues(response.headers, inSchema),
    })),
  };
}

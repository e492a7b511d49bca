export type JsonObject = Readonly<Record<string, unknown>>;

/** An integer that a number cannot hold is a bigint. */
export type RequestId = string | number | bigint;

/** A message that wants a response. */
export interface JsonRpcRequest {
  readonly id: RequestId;
  readonly method: string;
  readonly params?: JsonObject;
}

export interface JsonRpcNotification {
  readonly jsonrpc: "2.0";
  readonly method: string;
  readonly params: JsonObject;
}

/** It has either a result or an error. An error has no id if the request's could not be read. */
export interface JsonRpcResponse {
  readonly jsonrpc: "2.0";
  readonly id: RequestId | undefined;
  readonly result?: Result;
  readonly error?: { readonly code: number; readonly message: string; readonly data?: unknown };
}

/** What a method returns: a new object each time, as the server adds to it. It can hold the markers of `json.ts`. */
export type Result = Record<string, unknown>;

export const ERROR = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  legacyResourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
};

export const EMPTY: JsonObject = Object.freeze({});

// The server repeats an id or a progress token in each notification.
export const MAX_ID_LENGTH = 1024;

/** Thrown to answer a request with an error. */
export class JsonRpcError extends Error {
  constructor(readonly code: number, message: string, readonly data?: unknown) {
    super(message);
  }
}

export function invalidParams(message: string, data?: unknown): JsonRpcError {
  return new JsonRpcError(ERROR.invalidParams, message, data);
}

export function invalidRequest(message: string, data?: unknown): JsonRpcError {
  return new JsonRpcError(ERROR.invalidRequest, message, data);
}

export function errorResponse(id: unknown, { code, message, data }: JsonRpcError): JsonRpcResponse {
  return { jsonrpc: "2.0", id: isId(id) ? id : undefined, error: { code, message, data } };
}

/** A client's text in an error's message, which stays short whatever was sent. */
export function quoted(text: string): string {
  return JSON.stringify(clipped(text, 200));
}

/** A client's text in an error's data. By default, only what is too long to be a URI is cut. */
export function clipped(text: string, length = 10_000): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isId(value: unknown): value is RequestId {
  if (typeof value === "string") return value.length <= MAX_ID_LENGTH;
  return Number.isInteger(value) || typeof value === "bigint";
}

/** A request's `params._meta`. */
export function metaOf({ params }: JsonRpcRequest): JsonObject {
  return isObject(params?._meta) ? params._meta : EMPTY;
}

export function stringParam(params: JsonObject, name: string): string {
  const value = params[name];
  if (typeof value === "string") return value;
  throw invalidParams(`Expected "${name}" to be a string`);
}

export function objectParam(params: JsonObject, name: string): JsonObject {
  const value = params[name] ?? EMPTY;
  if (isObject(value)) return value;
  throw invalidParams(`Expected "${name}" to be an object`);
}

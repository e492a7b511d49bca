import { invalidParams, invalidRequest } from "./errors.ts";

export type JsonObject = Readonly<Record<string, unknown>>;

/** An integer that a number cannot hold is a bigint. */
export type RequestId = string | number | bigint;

/** A JSON-RPC request that wants an answer. */
export interface Message {
  readonly id: RequestId;
  readonly method: string;
  readonly params?: JsonObject;
}

export const EMPTY: JsonObject = Object.freeze({});

// The server repeats an id or a progress token in each notification.
const MAX_ID_LENGTH = 1024;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isId(value: unknown): value is RequestId {
  if (typeof value === "string") return value.length <= MAX_ID_LENGTH;
  return Number.isInteger(value) || typeof value === "bigint";
}

/** Gives `undefined` for a notification or a response, to which a server without state has nothing to say. */
export function readMessage(value: unknown): Message | undefined {
  if (!isObject(value)) throw invalidRequest("Expected a JSON-RPC message, which is an object");
  if (value.jsonrpc !== "2.0") throw invalidRequest('Expected "jsonrpc" to be "2.0"');
  if (value.method === undefined && ("result" in value || "error" in value)) return undefined;
  if (typeof value.method !== "string") throw invalidRequest('Expected "method" to be a string');
  if (value.params !== undefined && !isObject(value.params)) throw invalidRequest('Expected "params" to be an object');
  if (value.id === undefined) return undefined;
  checkIdLength("id", value.id);
  checkIdLength("progressToken", (value.params?._meta as JsonObject | undefined)?.progressToken);
  if (!isId(value.id)) throw invalidRequest('Expected "id" to be a string or an integer');
  return value as unknown as Message;
}

function checkIdLength(name: string, value: unknown): void {
  if (typeof value !== "string" || isId(value)) return;
  throw invalidRequest(`The "${name}" is longer than the limit of ${MAX_ID_LENGTH} characters`);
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

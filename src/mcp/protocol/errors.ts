export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const LEGACY_RESOURCE_NOT_FOUND = -32002;
export const HEADER_MISMATCH = -32020;
export const MISSING_CAPABILITY = -32021;
export const UNSUPPORTED_VERSION = -32022;

/** A JSON-RPC error, with the HTTP status that carries it. */
export class RpcError extends Error {
  readonly status: number;
  readonly data: unknown;

  constructor(readonly code: number, message: string, options: { status?: number; data?: unknown } = {}) {
    super(message);
    this.status = options.status ?? 200;
    this.data = options.data;
  }
}

export function invalidParams(message: string, data?: unknown): RpcError {
  return new RpcError(INVALID_PARAMS, message, { data });
}

export function invalidRequest(message: string): RpcError {
  return new RpcError(INVALID_REQUEST, message, { status: 400 });
}

/** A client's text in a message, which stays short whatever was sent. */
export function quoted(text: string): string {
  return JSON.stringify(clipped(text, 200));
}

/** A client's text in an error's data. By default, only what is too long to be a URI is cut. */
export function clipped(text: string, length = 10_000): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

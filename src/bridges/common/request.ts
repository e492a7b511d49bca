import { InvalidParamError, isJsonType, MULTIPART, OCTET_STREAM, toExactJson, URL_ENCODED } from "../../http/mod.ts";

/** A name and a value of a query or a form. */
export type Pair<Value = string> = [name: string, value: Value];

/** A body and its media type. A multipart form brings its own. */
export interface Encoded {
  readonly body?: BodyInit;
  readonly type?: string;
}

/** How one service wants a field of a form written. */
export interface FormWriter {
  pairs(name: string, value: unknown): Pair[];
  parts(name: string, value: unknown): Pair<string | Blob>[];
}

/** The request for an operation. It does not follow redirects by itself. */
export function requestOf(
  url: string,
  method: string,
  given: HeadersInit,
  { body, type }: Encoded,
  signal: AbortSignal,
): Request {
  const headers = new Headers(given);
  if (type) headers.set("content-type", type);
  else headers.delete("content-type");
  return new Request(url, { method, headers, body, signal, redirect: "manual" });
}

/** A value as a body of this media type. Bytes are given as they are, or in base64. */
export function encodeBody(type: string, value: unknown, writer: FormWriter): Encoded {
  const fields = () => Object.entries(Object(value));
  if (type === MULTIPART) {
    const form = new FormData();
    for (const [name, part] of fields().flatMap((field) => writer.parts(...field))) form.append(name, part);
    return { body: form };
  }
  if (type === URL_ENCODED) {
    return { type, body: new URLSearchParams(fields().flatMap((field) => writer.pairs(...field))) };
  }
  if (isJsonType(type)) return { type, body: toExactJson(value) };
  if (value instanceof Blob) return { type, body: value };
  return { type, body: type === OCTET_STREAM ? bytesOf(value, "body") : textOf(value) };
}

/** A value as the text of a path, a query or a form. */
export function textOf(value: unknown): string {
  return typeof value === "object" ? toExactJson(value) : String(value);
}

/** A file as a tool's argument has it: `{ data, name, type }`. */
export function fileOf(value: unknown, field: string): File {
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

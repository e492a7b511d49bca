import { type ActionInfo, BinaryBody } from "../../core/mod.ts";
import { attachment, OCTET_STREAM } from "../../http/mod.ts";
import type { TestRequestInit } from "./request.ts";

/** A file or bytes as the whole body, if the route takes them so. It adds the `headers` that describe them. */
export function binaryBody(route: ActionInfo, body: unknown, headers: Headers): { body: BodyInit } | undefined {
  const type = body instanceof Blob ? body.type : body instanceof Uint8Array && OCTET_STREAM;
  if (!type || !BinaryBody.of(route)?.takes(type)) return undefined;
  headers.set("content-type", type);
  if (body instanceof File && body.name) headers.set("content-disposition", attachment(body.name));
  return { body: body as BodyInit };
}

/** A typed call's body and file params: a multipart form if a field holds files, and otherwise JSON. */
export async function typedBody(body: unknown, files: object): Promise<Pick<TestRequestInit, "json" | "form">> {
  const fields = { ...isPlainObject(body) && body, ...files };
  if (!Object.values(fields).some(holdsFiles)) return { json: await asJson(body) };
  return {
    form: await mapFields(fields, (value) => {
      // A form tells an empty list from an absent one by an empty field.
      if (Array.isArray(value) && value.length === 0) return "";
      return holdsFiles(value) ? value : asJson(value);
    }),
  };
}

/** Replaces the bytes and files in a value with their Base64 JSON forms. */
async function asJson(value: unknown): Promise<unknown> {
  if (value instanceof Uint8Array) return value.toBase64();
  if (value instanceof Blob) {
    return { data: (await value.bytes()).toBase64(), name: (value as File).name, type: value.type };
  }
  if (Array.isArray(value)) return await Promise.all(value.map(asJson));
  return isPlainObject(value) ? await mapFields(value, asJson) : value;
}

async function mapFields(fields: object, map: (value: unknown) => unknown): Promise<Record<string, unknown>> {
  const entries = Object.entries(fields).map(async ([name, value]) => [name, await map(value)]);
  return Object.fromEntries(await Promise.all(entries));
}

function holdsFiles(field: unknown): boolean {
  return [field].flat().some((value) => value instanceof Blob);
}

function isPlainObject(value: unknown): value is object {
  return Object.prototype.toString.call(value) === "[object Object]" && !("toJSON" in (value as object));
}

import { toJson } from "../../http/mod.ts";

/** A request's options: those of `fetch`, and shorter ways to give a query or a body. */
export interface TestRequestInit extends RequestInit {
  /** Added to the URL. A list repeats its field. */
  readonly query?: Readonly<Record<string, unknown>>;
  /** Sent as JSON. */
  readonly json?: unknown;
  /** Sent as a form, which is multipart if it holds a file. */
  readonly form?: Readonly<Record<string, unknown>>;
}

export function buildRequest(url: URL, { query, json, form, ...init }: TestRequestInit): Request {
  const headers = new Headers(init.headers);
  let { body } = init;
  for (const [name, value] of fieldsOf(query ?? {})) url.searchParams.append(name, String(value));
  if (form) body = formBody(fieldsOf(form));
  if (json !== undefined) {
    body = toJson(json);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
  }
  return new Request(url, { ...init, headers, body });
}

/** Later lists replace the headers of earlier ones. */
export function combineHeaders(...lists: (HeadersInit | undefined)[]): Headers {
  return new Headers(Object.fromEntries(lists.flatMap((list) => [...new Headers(list)])));
}

function fieldsOf(values: Readonly<Record<string, unknown>>): [string, string | Blob][] {
  return Object.entries(values).flatMap(([name, value]) =>
    [value].flat().filter((item) => item !== undefined && item !== null)
      .map((item): [string, string | Blob] => [name, fieldValue(item)])
  );
}

function fieldValue(value: unknown): string | Blob {
  if (value instanceof Blob) return value;
  if (value instanceof Date) return value.toISOString();
  return typeof value === "object" ? toJson(value) : String(value);
}

function formBody(fields: [string, string | Blob][]): BodyInit {
  if (fields.every(([, value]) => typeof value === "string")) return new URLSearchParams(fields as string[][]);
  const data = new FormData();
  for (const [name, value] of fields) data.append(name, value);
  return data;
}

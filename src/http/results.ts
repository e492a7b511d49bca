/** A value with the status to send it with. As a return type, it documents that status. */
export class Reply<Status extends number = number, Value = undefined> {
  // Keeps a plain `{ status, value }` from passing for a reply, and lets `describe` recognise the class.
  declare private readonly oribiBrand: never;

  /** Prefer {@linkcode reply}. */
  constructor(readonly status: Status, readonly value: Value) {}
}

/** Answers with another status than the route's: `return reply(202, job)`. */
export function reply<const Status extends number, Value = undefined>(
  status: Status,
  value?: Value,
): Reply<Status, Value> {
  return new Reply(status, value as Value);
}

/** The response that {@linkcode redirect} makes. */
export class Redirect extends Response {
  declare private readonly oribiBrand: never;
}

/** Sends the client to another URL, which may be relative. Characters that a URL cannot hold are encoded. */
export function redirect(url: string | URL, status: 301 | 302 | 303 | 307 | 308 = 302): Redirect {
  // A backslash is among them, since browsers read `/\host` as another site.
  const location = String(url).toWellFormed().replace(/[^!#-;=?-[\]-~]+/gu, encodeURIComponent);
  return new Redirect(null, { status, headers: { location } });
}

/** Stops whatever produces a result that will not be sent. */
export function discardBody(result: unknown): void {
  const content = result instanceof Reply ? result.value : result;
  const stream = content instanceof Response ? content.body : content;
  if (stream instanceof ReadableStream) stream.cancel().catch(() => {});
}

/** A copy whose headers can be changed. The original's may be fixed, or shared with other requests. */
export function editable(response: Response): Response {
  const copy = new Response(response.body, response);
  // `fetch` decodes these but keeps their headers, which Deno drops only from the very response that it gave.
  if (response.type === "basic" && /^(gzip|br)$/i.test(copy.headers.get("content-encoding") ?? "")) {
    copy.headers.delete("content-encoding");
    copy.headers.delete("content-length");
  }
  return copy;
}

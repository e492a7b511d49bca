import { Buffer } from "node:buffer";
import { contextOf, type Controller } from "../../core/mod.ts";
import { discardBody, HttpError } from "../../http/mod.ts";
import { type Encoded, type Pair, requestOf } from "../common/mod.ts";
import type { Imported } from "./operations.ts";
import type { FromOpenApiOptions, UpstreamValues } from "./options.ts";
import { readLimited } from "./read-limited.ts";
import { bodyOf, headersOf, pairsIn, pathOf, type Paths } from "./request.ts";
import { escape } from "./styles.ts";

const MAX_REDIRECTS = 5;
const SECRET_HEADER = /auth|cookie|key|passw|secret|session|signature|token/i;
const RELAYED_HEADER =
  /^(content-(type|disposition|range)|etag|last-modified|link|location|retry-after|(x-)?ratelimit.*|x-(total|page|per-?page|next|prev|has-?more).*)$/;
const NEVER_RELAYED =
  /^(set-cookie|www-authenticate|content-(length|encoding)|transfer-encoding|connection|access-control-.*)$/;

/** The service behind the gateway. */
export class Upstream {
  readonly #base: string;
  readonly #fetch = fetchingOnce();

  /** `credentials` holds the parameters that the document's security schemes name, as in `header x-api-key`. */
  constructor(
    private readonly url: URL,
    private readonly options: FromOpenApiOptions,
    private readonly paths: Paths,
    private readonly credentials: ReadonlySet<string>,
  ) {
    this.#base = url.href.replace(/\/$/, "");
  }

  /** Sends an operation's request once, and gives the service's answer without its secrets. */
  async call(operation: Imported, args: Record<string, unknown>, controller: Controller): Promise<Response> {
    const { forwardHeaders = [], maxResponseBytes = 32 * 1024 * 1024 } = this.options;
    const [path, headers] = [pathOf(operation, args, this.paths), headersOf(operation, args)];
    const context = contextOf(controller);
    const own = await valuesOf("headers", this.options.headers, controller);
    const query = await valuesOf("query", this.options.query, controller);
    const forwarded = forwardHeaders.map((name): Pair => [name, context.header(name.toLowerCase()) ?? ""]).filter((
      [, it],
    ) => it);
    for (const [name, value] of [...forwarded, ...own]) headers.set(name, value);
    const cookies = pairsIn("cookie", operation, args).map((pair) => pair.join("="));
    if (cookies.length > 0) headers.set("cookie", [headers.get("cookie") ?? [], cookies].flat().join("; "));
    if (context.observation?.traceparent) headers.set("traceparent", context.observation.traceparent);

    const isOurs = (name: string) => query.some(([it]) => escape(it) === name) || this.credentials.has(`query ${name}`);
    // An object's keys become names in the query, and must not stand in for a credential.
    const pairs = pairsIn("query", operation, args);
    const clash = pairs.find(([name]) => isOurs(name));
    if (clash) throw new HttpError(400, `Cannot send "${clash[0]}" as an argument: it is a credential of the service`);
    const search = [...pairs, ...query.map((pair) => pair.map(escape))].map((pair) => pair.join("=")).join("&");
    const isSecret = ([name]: Pair) => SECRET_HEADER.test(name) || this.credentials.has(`header ${name.toLowerCase()}`);
    const redact = redactor([...[...forwarded, ...own].filter(isSecret), ...query].map(([, value]) => value));

    const [url, body] = [this.#base + path + (search && `?${search}`), bodyOf(operation, args.body)];
    let response: Response, bytes: Buffer;
    try {
      response = await this.#send(url, operation.method, headers, body, controller.signal);
      bytes = await readLimited(response, maxResponseBytes);
    } catch (error) {
      if (error instanceof HttpError || controller.signal.aborted) throw error;
      if (error instanceof RangeError) throw new HttpError(502, `Cannot read the service's answer: ${error.message}`);
      // The runtime's message may quote the URL, with a key in its query.
      context.settings.logger.warn(`Cannot reach ${this.url.origin}: ${redact(String(error))}`);
      const risk = operation.method === "GET" ? "" : ". The change may or may not have been made";
      throw new HttpError(502, `The upstream service is down or cannot be reached${risk}`);
    }
    // The caller cannot mend this by signing in again, as a 401 would tell it to.
    if (response.status === 401) {
      throw new HttpError(502, "The upstream service refused the credentials that it was sent");
    }
    const relayed = [...response.headers].filter(([name]) =>
      (RELAYED_HEADER.test(name) || operation.responseHeaders.includes(name)) && !NEVER_RELAYED.test(name)
    ).map(([name, value]) => [name, redact(value)]);
    // Latin-1 keeps every other byte as it is, whatever the body holds.
    const content = bytes.length > 0 ? Buffer.from(redact(bytes.toString("latin1")), "latin1") : null;
    return new Response(content, { status: response.status, headers: relayed });
  }

  /** Follows redirects within the origin, but only with GET: a write is never sent twice. */
  async #send(url: string, method: string, headers: Headers, body: Encoded, signal: AbortSignal): Promise<Response> {
    const { fetch: send = this.#fetch } = this.options;
    for (let count = 0;; count++) {
      const response = await send(requestOf(url, method, headers, body, signal));
      const location = response.headers.get("location");
      if (![301, 302, 303, 307, 308].includes(response.status) || location === null) return response;
      if (method !== "GET" && response.status !== 303) return response;
      discardBody(response);
      const next = new URL(location, url);
      if (next.origin !== this.url.origin) {
        throw new HttpError(
          502,
          `The upstream service redirected to another origin, ${next.origin}, which is not followed`,
        );
      }
      if (count === MAX_REDIRECTS) throw new HttpError(502, `The upstream service redirected more than ${count} times`);
      [url, method, body] = [next.href, "GET", {}];
    }
  }
}

/** Both runtimes send a request again when a kept connection closes under it, so a write gets a new connection. */
function fetchingOnce(): (request: Request) => Promise<Response> {
  const { Deno } = globalThis as { Deno?: { createHttpClient(options: object): unknown } };
  let client: unknown;
  return (request) => {
    if (request.method === "GET") return fetch(request);
    const unpooled = Deno
      ? { client: client ??= Deno.createHttpClient({ poolMaxIdlePerHost: 0 }) }
      : { keepalive: false };
    return fetch(request, { redirect: "manual", ...unpooled } as RequestInit);
  };
}

async function valuesOf(option: string, values: UpstreamValues = {}, controller: Controller): Promise<Pair[]> {
  return checkedValues(option, typeof values === "function" ? await values(contextOf(controller).caller) : values);
}

/** An unset variable must not become a request without its credential. The error does not quote the value. */
export function checkedValues(option: string, values: Readonly<Record<string, string | undefined>>): Pair[] {
  return Object.entries(values).map(([name, value]) => {
    const text = typeof value === "string" ? value.trim() : "";
    if (text !== "" && (option === "query" || !/[^\t -~]/.test(text))) return [name, text];
    throw new TypeError(`Cannot use "${name}" in "${option}": give it a text on one line`);
  });
}

/** Hides each secret: whole, without its scheme or cookie name, and as a URL or JSON would write it. */
function redactor(secrets: readonly string[]): (text: string) => string {
  const parts = secrets.flatMap((it) => [it, it.replace(/^\w+ +/, ""), ...it.match(/(?<==)[^;]+/g) ?? []]);
  // A short text would be found in data that has nothing to do with it.
  const forms = new Set(
    parts.filter((it) => it.length >= 8).flatMap((it) => [it, escape(it), it.replaceAll("/", "\\/")]),
  );
  return (text) => [...forms].reduce((rest, form) => rest.replaceAll(form, "[redacted]"), text);
}

import { markPersonal, mergeHeaders } from "../http/response-settings.ts";
import { Reply } from "../http/results.ts";
import type { Exchange } from "./exchange.ts";
import { type MaybePromise, type Outcome, Rendered } from "./outcome.ts";
import { problemFor } from "./problem.ts";

/** Adds the session, cookies and headers that a controller set. Never throws or rejects. */
export function finish(exchange: Exchange, outcome: Outcome): MaybePromise<Outcome> {
  if (!exchange.openSession) return withPendingHeaders(exchange, outcome);
  return exchange.openSession.save().then(() => withPendingHeaders(exchange, outcome), (error) => {
    discardBody(outcome);
    exchange.pendingResponse?.forgetContent();
    return withPendingHeaders(exchange, problemFor(exchange, error));
  });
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

function withPendingHeaders(exchange: Exchange, outcome: Outcome): Outcome {
  const pending = exchange.readsCookies ? exchange.response.headers : exchange.pendingResponse?.headers;
  if (!pending) return outcome;
  try {
    const own = outcome instanceof Rendered ? undefined : editable(outcome);
    const headers = mergeHeaders((own ?? outcome).headers ?? new Headers(), pending);
    if (exchange.readsCookies) markPersonal(headers);
    const { status, contentType, text, isJson } = outcome as Rendered;
    return own ?? new Rendered(status, contentType, text, headers, isJson);
  } catch (error) {
    return problemFor(exchange, error);
  }
}

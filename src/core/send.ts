import { discardBody, editable } from "../http/mod.ts";
import type { Context } from "./context.ts";
import { problemFor } from "./problem.ts";
import { type AnyResponse, toResponse } from "./response.ts";

/** The last step of a request: gives the `Response` that the server sends. It never throws. */
export function send(context: Context, answer: AnyResponse): Response {
  const { adapter, onSocket } = context;
  let response: Response;
  try {
    response = toResponse(answer, context);
    if (onSocket && response.status === 101) {
      return adapter.upgrade!(context.received!, context.connection, {
        headers: response.headers,
        inContext: context.inActionContext!,
        open: onSocket,
        report: (error) => context.report(error),
      });
    }
    if (context.method === "HEAD") {
      discardBody(response);
      response = new Response(headBody(response), response);
    }
  } catch (error) {
    response = toResponse(problemFor(context, error));
  }
  if (!adapter.closing) return response;
  // Tells the client or proxy to send no further request on this connection.
  response = editable(response);
  response.headers.set("connection", "close");
  return response;
}

/** Deno gives a response with no body `Content-Length: 0`, which GET would not have. An empty stream has no length. */
function headBody({ status, headers }: Response): ReadableStream | null {
  if (!("Deno" in globalThis) || headers.has("content-length") || [101, 204, 205, 304].includes(status)) return null;
  return new ReadableStream({ start: (controller) => controller.close() });
}

import type { Exchange } from "./exchange.ts";
import { discardBody, editable } from "./finish.ts";
import { type Outcome, Rendered, toResponse } from "./outcome.ts";
import { problemFor } from "./problem.ts";

/** The response that middleware sees. */
export function responseFor(exchange: Exchange, outcome: Outcome): Response {
  return outcome instanceof Rendered ? materialise(exchange, outcome) : editable(outcome);
}

/** The response that the server sends. Never throws. */
export function deliver(exchange: Exchange, outcome: Outcome): Response {
  try {
    const response = outcome instanceof Rendered ? materialise(exchange, outcome) : outcome;
    const { onSocket } = exchange;
    if (onSocket && response.status === 101) {
      return exchange.host.upgrade!(exchange.received, exchange.info, {
        headers: response.headers,
        inContext: exchange.inActionContext!,
        open: onSocket,
        report: (error) => exchange.report(error),
      });
    }
    if (exchange.method !== "HEAD") return announceClose(exchange, response);
    discardBody(response);
    return announceClose(exchange, new Response(null, response));
  } catch (error) {
    return announceClose(exchange, toResponse(problemFor(exchange, error)));
  }
}

/** During shutdown, tells the client or proxy to send no further request on this connection. */
function announceClose({ host }: Exchange, response: Response): Response {
  if (!host.closing) return response;
  const last = editable(response);
  last.headers.set("connection", "close");
  return last;
}

function materialise(exchange: Exchange, rendered: Rendered): Response {
  const response = toResponse(rendered, exchange.host.jsonHeaders);
  // The server cannot measure a body that it is not given.
  if (exchange.method === "HEAD" && rendered.text !== null) {
    response.headers.set("content-length", String(new Blob([rendered.text]).size));
  }
  return response;
}

import { HttpError } from "../../http/errors.ts";
import type { Exchange } from "../../pipeline/exchange.ts";
import { type MaybePromise, type Outcome, toResponse } from "../../pipeline/outcome.ts";
import { problemFor } from "../../pipeline/problem.ts";

type Answerer = () => MaybePromise<Outcome>;

/**
 * Answers a page of an allowed origin. Refusals get the headers too, or it could not read a challenge. Credentials are
 * not allowed, so a browser sends no cookies and the page must bring its own token.
 */
export async function withCors(exchange: Exchange, origin: string, answer: Answerer): Promise<Response> {
  const response = exchange.method === "OPTIONS" ? preflight(exchange, "POST") : await answerOrRefuse(exchange, answer);
  response.headers.set("access-control-allow-origin", origin);
  response.headers.set("access-control-expose-headers", "WWW-Authenticate");
  response.headers.append("vary", "Origin");
  return response;
}

export function preflight(exchange: Exchange, methods: string, headers?: object): Response {
  return new Response(null, {
    status: 204,
    headers: {
      "access-control-allow-methods": methods,
      // `Mcp-Param-*` headers have names that cannot be listed ahead.
      "access-control-allow-headers": exchange.header("access-control-request-headers") ?? "Content-Type",
      "access-control-max-age": "7200",
      vary: "Access-Control-Request-Headers",
      ...headers,
    },
  });
}

async function answerOrRefuse(exchange: Exchange, answer: Answerer): Promise<Response> {
  try {
    // With no preflight to stop it, a request without a type could carry the user's cookies.
    if (exchange.method === "POST" && exchange.header("content-type") === null) {
      throw new HttpError(415, "Cannot read a body without a type from another origin: send application/json");
    }
    return toResponse(await answer());
  } catch (error) {
    return toResponse(problemFor(exchange, error));
  }
}

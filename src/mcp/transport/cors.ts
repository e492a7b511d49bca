import { type AnyResponse, type Context, problemFor, toResponse } from "../../core/mod.ts";
import { HttpError } from "../../http/mod.ts";
import type { MaybePromise } from "../../util/mod.ts";

type Answerer = () => MaybePromise<AnyResponse>;

/**
 * Answers a page of an allowed origin. Refusals get the headers too, or it could not read a challenge. Credentials are
 * not allowed, so a browser sends no cookies and the page must bring its own token.
 */
export async function withCors(
  context: Context,
  origin: string,
  hasSessions: boolean,
  answer: Answerer,
): Promise<Response> {
  const response = context.method === "OPTIONS"
    ? preflight(context, hasSessions ? "GET, POST, DELETE" : "POST")
    : await answerOrRefuse(context, answer);
  response.headers.set("access-control-allow-origin", origin);
  const exposed = response.headers.has("dpop-nonce") ? "WWW-Authenticate, DPoP-Nonce" : "WWW-Authenticate";
  response.headers.set("access-control-expose-headers", hasSessions ? `${exposed}, Mcp-Session-Id` : exposed);
  response.headers.append("vary", "Origin");
  return response;
}

export function preflight(context: Context, methods: string, headers?: object): Response {
  return new Response(null, {
    status: 204,
    headers: {
      "access-control-allow-methods": methods,
      // `Mcp-Param-*` headers have names that cannot be listed ahead.
      "access-control-allow-headers": context.header("access-control-request-headers") ?? "Content-Type",
      "access-control-max-age": "7200",
      vary: "Access-Control-Request-Headers",
      ...headers,
    },
  });
}

async function answerOrRefuse(context: Context, answer: Answerer): Promise<Response> {
  try {
    // With no preflight to stop it, a request without a type could carry the user's cookies.
    if (context.method === "POST" && context.header("content-type") === null) {
      throw new HttpError(415, "Cannot read a body without a type from another origin: send application/json");
    }
    return toResponse(await answer());
  } catch (error) {
    return toResponse(problemFor(context, error));
  }
}

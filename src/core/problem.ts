import { HttpError, InvalidParamError, MissingParamError, titleOf } from "../http/mod.ts";
import type { Context } from "./context.ts";
import { TextResponse } from "./response.ts";

/** Answers an error as RFC 9457 has it. Anything but an `HttpError` is logged, and hidden outside development. */
export function problemFor(context: Context, error: unknown): TextResponse {
  context.error = error;
  if (error instanceof HttpError) {
    const issues = error instanceof InvalidParamError || error instanceof MissingParamError ? error.issues : undefined;
    return problem(error.status, { detail: error.detail, issues }, error.headers && new Headers(error.headers));
  }
  context.report(error);
  if (!context.settings.development) return problem(500, {});
  if (error instanceof Error) return problem(500, { detail: error.message, stack: error.stack });
  return problem(500, { detail: typeof error === "string" ? error : "Something other than an Error was thrown" });
}

function problem(status: number, members: object, headers?: Headers): TextResponse {
  const text = JSON.stringify({ type: "about:blank", title: titleOf(status), status, ...members });
  return new TextResponse(status, "application/problem+json", text, headers, true);
}

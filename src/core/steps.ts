import type { HeaderSink } from "../http/mod.ts";
import { httpOnly, type Middleware, type RequestContext } from "./middleware.ts";

/** What steps may read of a request. A tool call can give this much without building a `Request`. */
export type RequestHead = Pick<Request, "method" | "url" | "headers">;

/** Middleware that never waits and never looks at a body, as the work before and after the rest of the pipeline. */
export interface Steps<State = unknown> {
  before(request: RequestHead, context: RequestContext): State;
  /** Gives a response in place of the rest, if it has one. */
  answer?(request: RequestHead, state: State): Response | undefined;
  /** `headers` is a function, since having them to change costs something. */
  after(status: number, headers: () => HeaderSink, state: State, context: RequestContext): void;
}

const STEPS = Symbol.for("oribi.steps");

/** Makes ordinary middleware of steps. The pipeline runs the steps themselves, with no promise and no `Response`. */
export function fromSteps<State>(steps: Steps<State>, { seesCalls = false } = {}): Middleware {
  const middleware: Middleware = async (request, next, context) => {
    const state = steps.before(request, context);
    const response = steps.answer?.(request, state) ?? await next();
    steps.after(response.status, () => response.headers, state, context);
    return response;
  };
  return Object.defineProperty(seesCalls ? middleware : httpOnly(middleware), STEPS, { value: steps });
}

export function stepsOf(middleware: Middleware): Steps | undefined {
  return (middleware as { [STEPS]?: Steps })[STEPS];
}

import { editable, HttpError, mergeHeaders } from "../http/mod.ts";
import type { MaybePromise } from "../util/mod.ts";
import type { Context } from "./context.ts";
import type { InputSource } from "./input.ts";
import { type Middleware, seesCalls } from "./middleware.ts";
import { problemFor } from "./problem.ts";
import { type AnyResponse, editableAnswer, headersOf, TextResponse, toResponse } from "./response.ts";
import { type Steps, stepsOf } from "./steps.ts";

/** Answers the requests of one route. It never throws or rejects. */
export type Route = (context: Context, source: InputSource) => MaybePromise<AnyResponse>;

/** Middleware, with what runs inside it. */
export interface Chain {
  readonly middleware: readonly Middleware[];
  /** The middleware without what is `httpOnly`. */
  readonly forCalls: readonly Middleware[];
  /** How much middleware there can be outside it. */
  readonly depth: number;
  readonly inner: Route;
}

export function chainOf(middleware: readonly Middleware[], depth: number, inner: Route): Chain {
  return { middleware, forCalls: middleware.filter(seesCalls), depth, inner };
}

/** Every request passes here, whoever made it. */
export function runChain(context: Context, source: InputSource, chain: Chain, at = 0): MaybePromise<AnyResponse> {
  const middleware = (context.call ? chain.forCalls : chain.middleware)[at];
  if (!middleware) return chain.inner(context, source);
  const steps = stepsOf(middleware);
  return steps ? runSteps(context, source, chain, at, steps) : wrap(context, source, chain, at, middleware);
}

/** Runs middleware that is made of steps. It stays synchronous if the rest does. */
function runSteps(
  context: Context,
  source: InputSource,
  chain: Chain,
  at: number,
  steps: Steps,
): MaybePromise<AnyResponse> {
  const { view } = context;
  let state: unknown;
  const after = (inner: AnyResponse): MaybePromise<AnyResponse> => {
    let answer = inner;
    const headers = () =>
      headersOf(context.edited === answer ? answer : answer = context.edited = editableAnswer(context, answer));
    try {
      steps.after(answer.status, headers, state, view);
      return answer;
    } catch (error) {
      return answerError(context, error);
    }
  };
  let inner: MaybePromise<AnyResponse>;
  try {
    const { head } = context;
    state = steps.before(head, view);
    inner = steps.answer?.(head, state) ?? runCaught(context, source, chain, at + 1);
  } catch (error) {
    return answerError(context, error);
  }
  return inner instanceof Promise ? inner.then(after) : after(inner);
}

/** Middleware always gets a response from the rest, also where a group's check or a plain route throws. */
function runCaught(context: Context, source: InputSource, chain: Chain, at: number): MaybePromise<AnyResponse> {
  try {
    return runChain(context, source, chain, at);
  } catch (error) {
    return answerError(context, error);
  }
}

/** Runs the middleware from the one `at` on, with the route inside it. */
async function wrap(
  context: Context,
  source: InputSource,
  chain: Chain,
  at: number,
  middleware: Middleware,
): Promise<Response> {
  try {
    const given = context.request;
    let inner: Response | undefined;
    const next = async (request: Request = given): Promise<Response> => {
      if (inner) context.restart();
      context.passOn(request, chain.depth + at);
      try {
        return inner = forMiddleware(context, await runChain(context, source, chain, at + 1));
      } catch (error) {
        return inner = forMiddleware(context, await answerError(context, error));
      }
    };
    const response = await middleware(given, next, context.view);
    if (response instanceof Response) return context.edited = response === inner ? response : editable(response);
    const label = middleware.name ? `"${middleware.name}"` : `at index ${chain.middleware.indexOf(middleware)}`;
    throw new TypeError(`The middleware ${label} returned no Response: return what next() gives`);
  } catch (error) {
    return forMiddleware(context, await answerError(context, error));
  }
}

/** Answers an error that reached no controller, in the shape that `onError` gives it. */
export function answerError(context: Context, error: unknown): MaybePromise<AnyResponse> {
  const { onError } = context.settings;
  if (!onError || !(error instanceof HttpError)) return problemFor(context, error);
  return Promise.try(() => onError(error, context.request)).then((answer) => {
    if (!answer) return problemFor(context, error);
    const response = editable(answer);
    if (error.headers) mergeHeaders(response.headers, error.headers);
    return response;
  }).catch((second) => problemFor(context, second));
}

function forMiddleware(context: Context, response: AnyResponse): Response {
  if (response instanceof TextResponse) return toResponse(response, context);
  return response === context.edited ? response : editable(response);
}

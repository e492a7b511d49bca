import { ON_DEMAND } from "../http/mod.ts";
import { andThen, type MaybePromise } from "../util/mod.ts";
import type { CallContext } from "./call.ts";
import type { Context } from "./context.ts";
import { Observation, type Subject, unlessMalformed } from "./observation.ts";
import type { AnyResponse } from "./response.ts";
import type { ActionInfo } from "./table.ts";

/** A route as observers are told of it. */
export interface RouteName {
  readonly verb: string;
  readonly path: string;
  readonly action?: ActionInfo;
}

/** Finds the route for a method and a path, and runs nothing. */
export type FindRoute = (method: string, path: string) => RouteName | undefined;

// A route for every method is named after these, and "*" for whatever else a client makes up.
const USUAL_METHOD = /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/;

/** Answers an HTTP request in sight of the observers. */
export function observeRequest(
  context: Context,
  find: FindRoute,
  answer: () => MaybePromise<Response>,
): MaybePromise<Response> {
  const target = unlessMalformed(() => context.path) ?? "";
  // Routed ahead of the middleware, so that a request which that refuses has its name too.
  const subject = { kind: "http", method: context.method, target, ...nameOf(context.method, target, find) };
  const observation = context.observation = new Observation(subject, context, undefined);
  observation.runsIn(context);

  const finish = (response: Response): Response => {
    if (context.request !== context.received) {
      Object.assign(observation, nameOf(context.method, unlessMalformed(() => context.path) ?? "", find));
    }
    // Bun's answer to a WebSocket upgrade is no response at all.
    observation.noteAnswer(response?.status ?? 101);
    if (observation.status !== 101 && isStream(context, response)) return endingWithBody(context, response);
    observation.end();
    return response;
  };
  return observation.run(() => {
    const response = answer();
    if (response instanceof Promise) watchClient(context, () => observation.noteClientLeft());
    return andThen(response, finish);
  });
}

/** Answers an in-process request in sight of the observers, as part of the call that it works for or as its own. */
export function observeCall(
  context: CallContext,
  find: FindRoute,
  answer: () => MaybePromise<AnyResponse>,
): MaybePromise<AnyResponse> {
  const { call, target: action } = context;
  const observation = context.observation = call.observation ??
    new Observation(subjectOf(context, find), call.parent, call.parent.observation);
  observation.runsIn(context);
  observation.action ??= action;

  const work = () =>
    andThen(answer(), (response) => {
      observation.noteAnswer(response.status);
      if (call.skipped && response.status < 400) observation.reason = "skipped";
      if (!call.observation) observation.end();
      return response;
    });
  return call.observation ? work() : observation.run(work);
}

function subjectOf({ call, method, target: action }: CallContext, find: FindRoute): Subject {
  const named = action
    ? { operation: `${method} ${action.path}`, route: action.path, action }
    : nameOf(method, String(call.target).split("?")[0], find);
  return { kind: call.label.kind, method, target: call.label.name, ...named };
}

function watchClient(context: Context, onLeave: () => void): void {
  // The signal also fires when the app gives up its own stream.
  const check = (): void => void (context.isAbandoned || onLeave());
  if (context.disconnected.aborted) check();
  else context.disconnected.addEventListener("abort", check);
}

function nameOf(method: string, path: string, find: FindRoute): Pick<Observation, "operation" | "route" | "action"> {
  const found = path ? find(method, path) : undefined;
  const operation = found && `${USUAL_METHOD.test(method) ? method : found.verb} ${found.path}`;
  return { operation, route: found?.path, action: found?.action };
}

/** Any other body is left alone, since the server would lose its length and its fast way to send it. */
function isStream(context: Context, response: Response): boolean {
  const isStreamed = context.isStreamed || response.headers.get("content-type")?.startsWith("text/event-stream");
  return Boolean(isStreamed && response.body && !response.body.locked);
}

/** The response, with a body that ends the call when it is sent, fails or is given up. */
function endingWithBody(context: Context, response: Response): Response {
  const observation = context.observation!;
  const reader = response.body!.getReader();
  const inContext = context.adapter.asyncContext.capture();
  const end = (outcome?: "failed"): void => inContext(() => observation.end(outcome));
  const leave = (): void => {
    observation.noteClientLeft();
    end();
  };
  watchClient(context, leave);

  const body = new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await reader.read().catch((error) => {
        observation.error = error;
        end("failed");
        throw error;
      });
      if (!done) return controller.enqueue(value);
      end();
      controller.close();
    },
    cancel(reason): Promise<void> {
      leave();
      return reader.cancel(reason);
    },
  }, ON_DEMAND);
  return new Response(body, response);
}

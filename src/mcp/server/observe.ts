import { Observation, type ObservedMessage } from "../../core/mod.ts";
import { HttpError } from "../../http/mod.ts";
import type { MaybePromise } from "../../util/mod.ts";
import type { Peer } from "../calls/peer.ts";
import type { Catalogue, Item } from "../catalogue/catalogue.ts";
import {
  EMPTY,
  ERROR,
  isId,
  isObject,
  type JsonObject,
  type JsonRpcRequest,
  type JsonRpcResponse,
  metaOf,
} from "../protocol/json-rpc.ts";
import { IS_MODERN, META, OLDEST_VERSION } from "../protocol/versions.ts";
import { wantedTool } from "../tools/call.ts";
import { headerArguments } from "../tools/observe.ts";
import { bestMatch } from "./resources.ts";

type Answer = MaybePromise<JsonRpcResponse> | undefined;

/** What a message asks for. */
interface Wanted {
  readonly kind: string;
  readonly target: string;
  readonly operation?: string;
  readonly route?: string;
  readonly item?: Item;
  readonly args?: unknown;
  readonly proxy?: string;
}

const NOTIFICATIONS = /^notifications\/(initialized|cancelled|progress|roots\/list_changed)$/;

/** Answers a message in sight of the app's observers. What has no method is no call, and only its request is seen. */
export function observeMessage(
  catalogue: Catalogue,
  isMethod: (name: string) => boolean,
  given: unknown,
  peer: Peer,
  answer: (observation: Observation | undefined) => Answer,
): Answer {
  if (!isObject(given) || typeof given.method !== "string") return answer(undefined);
  const request = given as unknown as JsonRpcRequest;
  const { method, id } = request;
  const { context } = peer;
  const isKnown = id === undefined ? NOTIFICATIONS.test(method) : isMethod(method);
  const { item, args, proxy, ...subject } = wantedBy(request, catalogue, context.settings.limits.jsonDepth) ??
    { kind: "mcp", target: method, operation: isKnown ? method : undefined };
  const meta = metaOf(request);
  const version = meta[META.version] ?? peer.version ?? OLDEST_VERSION;
  const message = {
    id: isId(id) ? String(id) : undefined,
    version: IS_MODERN.has(version as string) ? version as string : undefined,
    meta,
    proxy,
    errorCode: undefined as number | undefined,
    isError: false as boolean,
  } satisfies ObservedMessage;
  const observation = new Observation(
    { ...subject, method, action: item?.action, message },
    context,
    context.observation,
  );

  const finish = <Response extends JsonRpcResponse | undefined>(response: Response): Response => {
    message.errorCode = response?.error?.code;
    message.isError = response?.result?.isError === true;
    const hasAsked = response?.result?.resultType === "input_required";
    observation.status = hasAsked ? 200 : statusOf(observation, response);
    observation.end(hasAsked ? "asked" : undefined);
    return response;
  };
  // Only an `HttpError` is thrown, and the transport answers with it.
  const refuse = (error: unknown): never => {
    observation.status = error instanceof HttpError ? error.status : 500;
    observation.end();
    throw error;
  };
  const checkClient = (): void => {
    if (peer.signal.aborted || context.observation?.clientLeft) observation.noteClientLeft();
  };

  return observation.run(() => {
    if (isObject(args)) observation.noteArguments(args, headerArguments(item));
    let response: Answer;
    try {
      response = answer(observation);
    } catch (error) {
      return refuse(error);
    }
    return response instanceof Promise ? response.finally(checkClient).then(finish, refuse) : finish(response);
  });
}

/** Read ahead of every check, so that a call has its name wherever it is refused. */
function wantedBy({ id, method, params }: JsonRpcRequest, catalogue: Catalogue, depth: number): Wanted | undefined {
  // A notification runs nothing, whatever its method.
  if (id === undefined) return undefined;
  const { name, uri, arguments: args = EMPTY } = isObject(params) ? params : EMPTY as JsonObject;
  const target = typeof name === "string" ? name : "";
  if (method === "tools/call") return { kind: "tool", ...wantedTool(catalogue, target, args, depth) };
  if (method === "resources/read") return wantedResource(catalogue, typeof uri === "string" ? uri : "");
  if (method !== "prompts/get") return undefined;
  const item = catalogue.prompts.get(target);
  return { kind: "prompt", target, operation: item?.name, item, args };
}

function wantedResource({ resources }: Catalogue, uri: string): Wanted {
  const match = bestMatch(resources, uri, { pathParams: {}, fromText: (_input, text) => text });
  const route = match?.resource.template.text;
  return { kind: "resource", target: uri, operation: route, route, item: match?.resource, args: match?.variables };
}

/** The route's status, or the nearest one for a message that failed elsewhere. */
function statusOf({ status, reason }: Observation, response: JsonRpcResponse | undefined): number {
  if (!response) return 202;
  if (status >= 400 || reason) return status;
  const { error, result } = response;
  if (!error) return result!.isError ? 400 : status ?? 200;
  return error.code === ERROR.internal ? 500 : error.code === ERROR.methodNotFound ? 404 : 400;
}

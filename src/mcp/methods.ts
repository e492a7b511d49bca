import { HttpError } from "../http/errors.ts";
import type { MaybePromise } from "../pipeline/outcome.ts";
import { checkedLogLevel } from "./calls/log-levels.ts";
import { InputRequired } from "./calls/questions.ts";
import { complete } from "./completions.ts";
import { discover, initialize } from "./handshake.ts";
import { getPrompt, listPrompts } from "./prompts.ts";
import { INTERNAL_ERROR, invalidParams, METHOD_NOT_FOUND, quoted, RpcError } from "./protocol/errors.ts";
import { isId, type Message, readMessage, type RequestId } from "./protocol/message.ts";
import { versionOf } from "./protocol/negotiation.ts";
import { errorMessage, type JsonText, type Result, resultMessage } from "./protocol/result.ts";
import { META } from "./protocol/versions.ts";
import { listResources, listTemplates, readResource } from "./resources/resources.ts";
import { Rpc } from "./rpc.ts";
import type { Site } from "./site.ts";
import { listen } from "./subscriptions/listen.ts";
import { callTool, listTools } from "./tools/tools.ts";
import type { Reply } from "./transport/reply.ts";

type Method = (rpc: Rpc) => MaybePromise<Result>;

/** A JSON-RPC response, with the HTTP status for it when it travels alone. */
export interface Answer {
  readonly status: number;
  readonly json: JsonText;
}

const NOTHING: Result = { members: "" };

const COMMON: [string, Method][] = [
  ["tools/call", callTool],
  ["tools/list", inOnePage(listTools)],
  ["prompts/get", getPrompt],
  ["prompts/list", inOnePage(listPrompts)],
  ["resources/read", readResource],
  ["resources/list", inOnePage(listResources)],
  ["resources/templates/list", inOnePage(listTemplates)],
  ["completion/complete", complete],
];
const MODERN = new Map<string, Method>([...COMMON, ["server/discover", discover], ["subscriptions/listen", listen]]);
const LEGACY = new Map<string, Method>([
  ...COMMON,
  ["initialize", initialize],
  ["ping", () => NOTHING],
  ["logging/setLevel", setLogLevel],
]);

/**
 * Answers one message, or gives `undefined` if it wants no answer. Only an `HttpError`, such as a 401, gets out.
 * With a `refusal`, a request gets that error and is not run.
 */
export function answerMessage(
  site: Site,
  reply: Reply,
  value: unknown,
  refusal?: RpcError,
): MaybePromise<Answer> | undefined {
  let rpc: Rpc | undefined;
  try {
    const message = readMessage(value);
    if (!message) return undefined;
    if (refusal) throw refusal;
    const request = rpc = new Rpc(site, reply, message, versionOf(reply.exchange, message));
    const result = run(request);
    if (!(result instanceof Promise)) return succeed(request, result);
    return result.then((ready) => succeed(request, ready), (error) => fail(reply, request.id, request, error));
  } catch (error) {
    const id = (value as Message | null)?.id;
    return fail(reply, isId(id) ? id : undefined, rpc, error);
  }
}

function run(rpc: Rpc): MaybePromise<Result> {
  const method = (rpc.isModern ? MODERN : LEGACY).get(rpc.method);
  if (!method) {
    const message = `Unknown method ${quoted(rpc.method)} in protocol version ${rpc.version}`;
    throw new RpcError(METHOD_NOT_FOUND, message, { status: rpc.isModern ? 404 : 200 });
  }
  const level = rpc.isModern ? rpc.meta[META.logLevel] : undefined;
  if (level !== undefined) checkedLogLevel(level);
  return method(rpc);
}

function succeed(rpc: Rpc, result: Result): Answer {
  return { status: 200, json: resultMessage(rpc.id, result, rpc.isModern ? rpc.site.resultMeta : undefined) };
}

function fail(reply: Reply, id: RequestId | undefined, rpc: Rpc | undefined, error: unknown): Answer {
  if (error instanceof InputRequired) return succeed(rpc!, error.result);
  if (error instanceof RpcError) return { status: error.status, json: errorMessage(id, error) };
  // In the middle of a batch, an HTTP error would lose the answers of the calls that have run.
  if (error instanceof HttpError && !reply.hasBegun && !reply.isMidBatch) throw error;
  const { exchange } = reply;
  exchange.report(error);
  const message = exchange.settings.development ? `Internal error: ${error}` : "Internal error";
  return { status: 200, json: errorMessage(id, new RpcError(INTERNAL_ERROR, message)) };
}

/** Lists come whole, so no cursor can be one that the server gave. */
function inOnePage(list: Method): Method {
  return (rpc) => {
    if (rpc.params.cursor === undefined || rpc.params.cursor === null) return list(rpc);
    throw invalidParams('Unknown "cursor": this list has one page');
  };
}

/** There is no session to keep the level in. */
function setLogLevel({ params }: Rpc): Result {
  checkedLogLevel(params.level);
  return NOTHING;
}

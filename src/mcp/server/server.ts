import type { Observation } from "../../core/mod.ts";
import { HttpError } from "../../http/mod.ts";
import type { MaybePromise } from "../../util/mod.ts";
import { EarlyResult } from "../calls/interruption.ts";
import { checkLogLevel } from "../calls/mcp-call.ts";
import type { Peer } from "../calls/peer.ts";
import { McpRequest, type Mount } from "../calls/request.ts";
import type { Catalogue } from "../catalogue/catalogue.ts";
import { RawJson } from "../protocol/json.ts";
import {
  clipped,
  ERROR,
  errorResponse,
  invalidParams,
  invalidRequest,
  isId,
  isObject,
  type JsonObject,
  JsonRpcError,
  type JsonRpcRequest,
  type JsonRpcResponse,
  MAX_ID_LENGTH,
  metaOf,
  quoted,
  type Result,
} from "../protocol/json-rpc.ts";
import { IS_MODERN, META, OLDEST_VERSION, PROTOCOL_VERSIONS } from "../protocol/versions.ts";
import { callTool } from "../tools/call.ts";
import { listTools } from "../tools/list.ts";
import { complete } from "./completions.ts";
import { discover, initialize } from "./handshake.ts";
import { listen } from "./listen.ts";
import { observeMessage } from "./observe.ts";
import { getPrompt, listPrompts } from "./prompts.ts";
import { listResources, listTemplates, readResource } from "./resources.ts";
import { cancelTask, getTask, updateTask } from "./tasks.ts";

type Method = (request: McpRequest) => MaybePromise<Result>;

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
const MODERN = new Map<string, Method>([
  ...COMMON,
  ["server/discover", discover],
  ["subscriptions/listen", listen],
  ["tasks/get", getTask],
  ["tasks/update", updateTask],
  ["tasks/cancel", cancelTask],
]);
const LEGACY = new Map<string, Method>([
  ...COMMON,
  ["initialize", initialize],
  ["ping", () => ({})],
  ["logging/setLevel", setLogLevel],
]);

/** One MCP server, for any transport: the global one, or a controller's endpoint. It keeps nothing of a client. */
export class McpServer {
  readonly #resultMeta: RawJson;
  readonly #isObserved: boolean;

  constructor(readonly mount: Mount, readonly catalogue: Catalogue) {
    const info = { name: catalogue.name, version: mount.settings.version };
    this.#resultMeta = new RawJson(JSON.stringify({ [META.serverInfo]: info }));
    this.#isObserved = mount.pipeline.settings.observers.length > 0;
  }

  /**
   * Answers one parsed JSON-RPC message, or gives `undefined` if it wants no response. It stays synchronous while the
   * route does. It throws nothing but an `HttpError`, and that only while `peer.canRefuse`.
   */
  handle(message: unknown, peer: Peer): MaybePromise<JsonRpcResponse> | undefined {
    if (!this.#isObserved) return this.#answer(message, peer, undefined);
    return observeMessage(this.catalogue, isMethod, message, peer, (seen) => this.#answer(message, peer, seen));
  }

  /** Answers a request that the transport will not have run, so that observers learn of it too. */
  refuse(message: JsonObject, peer: Peer, error: JsonRpcError): JsonRpcResponse {
    const answer = (observation?: Observation) => fail(message.id, peer, error, observation);
    if (!this.#isObserved) return answer();
    return observeMessage(this.catalogue, isMethod, message, peer, answer) as JsonRpcResponse;
  }

  #answer(
    message: unknown,
    peer: Peer,
    observation: Observation | undefined,
  ): MaybePromise<JsonRpcResponse> | undefined {
    const id = (message as JsonObject | null | undefined)?.id;
    try {
      if (!isRequest(message)) return undefined;
      const request = new McpRequest(this.mount, this.catalogue, peer, message, versionOf(message, peer));
      request.observation = observation;
      const admission = this.mount.authentication?.admit(peer);
      const result = admission ? runOnceAdmitted(request, admission) : run(request);
      if (!(result instanceof Promise)) return this.#succeed(request, result);
      return result.then(
        (ready) => this.#succeed(request, ready),
        (error) =>
          error instanceof EarlyResult ? this.#succeed(request, error.result) : fail(id, peer, error, observation),
      );
    } catch (error) {
      return fail(id, peer, error, observation);
    }
  }

  #succeed({ message, isModern }: McpRequest, result: Result): JsonRpcResponse {
    if (isModern) {
      result.resultType ??= "complete";
      result._meta ??= this.#resultMeta;
    }
    return { jsonrpc: "2.0", id: message.id, result };
  }
}

/** Throws for a malformed message. False for a notification or a response, which a server without state ignores. */
function isRequest(value: unknown): value is JsonRpcRequest {
  if (!isObject(value)) throw invalidRequest("Expected a JSON-RPC message, which is an object");
  if (value.jsonrpc !== "2.0") throw invalidRequest('Expected "jsonrpc" to be "2.0"');
  if (value.method === undefined && ("result" in value || "error" in value)) return false;
  if (typeof value.method !== "string") throw invalidRequest('Expected "method" to be a string');
  if (value.params !== undefined && !isObject(value.params)) throw invalidRequest('Expected "params" to be an object');
  if (value.id === undefined) return false;
  checkIdLength("id", value.id);
  checkIdLength("progressToken", (value.params?._meta as JsonObject | undefined)?.progressToken);
  if (!isId(value.id)) throw invalidRequest('Expected "id" to be a string or an integer');
  return true;
}

function checkIdLength(name: string, value: unknown): void {
  if (typeof value !== "string" || isId(value)) return;
  throw invalidRequest(`The "${name}" is longer than the limit of ${MAX_ID_LENGTH} characters`);
}

/** A modern request names its protocol version and capabilities in `_meta`. A legacy one may leave it to the peer. */
function versionOf(message: JsonRpcRequest, peer: Peer): string {
  const meta = metaOf(message);
  const named = meta[META.version];
  const version = typeof named === "string" ? named : peer.version ?? OLDEST_VERSION;
  if (named !== undefined || IS_MODERN.get(version)) {
    if (typeof named !== "string") throw invalidParams(`Expected "${META.version}" in "params._meta" to be a string`);
    if (!isObject(meta[META.capabilities])) {
      throw invalidParams(`Expected "${META.capabilities}" in "params._meta" to be an object`);
    }
  }
  peer.checkRequest?.(message, version);
  if (IS_MODERN.has(version)) return version;
  const text = `Cannot speak protocol version ${quoted(version)}: use ${PROTOCOL_VERSIONS.join(", ")}`;
  throw new JsonRpcError(ERROR.unsupportedVersion, text, { supported: PROTOCOL_VERSIONS, requested: clipped(version) });
}

function runOnceAdmitted(request: McpRequest, admission: Promise<void>): Promise<Result> {
  return admission.then(() => run(request), (error) => {
    if (request.peer.canRefuse || !(error instanceof HttpError)) throw error;
    throw invalidRequest(error.message, { status: error.status });
  });
}

function run(request: McpRequest): MaybePromise<Result> {
  const { message, version, isModern } = request;
  const method = (isModern ? MODERN : LEGACY).get(message.method);
  if (!method) {
    throw new JsonRpcError(
      ERROR.methodNotFound,
      `Unknown method ${quoted(message.method)} in protocol version ${version}`,
    );
  }
  const level = isModern ? request.meta[META.logLevel] : undefined;
  if (level !== undefined) checkLogLevel(level);
  return method(request);
}

function isMethod(name: string): boolean {
  return MODERN.has(name) || LEGACY.has(name);
}

function fail(id: unknown, { context, canRefuse }: Peer, error: unknown, observation?: Observation): JsonRpcResponse {
  if (observation) observation.error = error;
  if (error instanceof JsonRpcError) return errorResponse(id, error);
  if (error instanceof HttpError && canRefuse) throw error;
  context.report(error, observation);
  const message = context.settings.development ? `Internal error: ${error}` : "Internal error";
  return errorResponse(id, new JsonRpcError(ERROR.internal, message));
}

/** Lists come whole, so no cursor can be one that the server gave. */
function inOnePage(list: Method): Method {
  return (request) => {
    if (request.params.cursor === undefined || request.params.cursor === null) return list(request);
    throw invalidParams('Unknown "cursor": this list has one page');
  };
}

/** There is no session to keep the level in. */
function setLogLevel({ params }: McpRequest): Result {
  checkLogLevel(params.level);
  return {};
}

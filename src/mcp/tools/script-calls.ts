import { Observation } from "../../core/mod.ts";
import { essenceOf, HttpError, parseJson } from "../../http/mod.ts";
import { InputRequired } from "../calls/interruption.ts";
import { issuesIn, jsonOf, type Output, SKIPPED, valueOf } from "../calls/output.ts";
import type { Peer } from "../calls/peer.ts";
import { McpRequest } from "../calls/request.ts";
import { callRoute } from "../calls/route-call.ts";
import { isForModel, type Tool } from "../catalogue/catalogue.ts";
import { maxBytesOf } from "../catalogue/spec.ts";
import { clipped, ERROR, isObject, type JsonObject, JsonRpcError, quoted } from "../protocol/json-rpc.ts";
import { nearestNames, suggesting } from "./nearest.ts";
import { headerArguments, note, UNKNOWN_NAME, WRONG_PROXY } from "./observe.ts";
import { headOf } from "./result.ts";
import { refusalOf, unknownIn } from "./unknown.ts";

/** A script's call of a tool that may change things. It has no status until the route answers. */
export interface Write {
  readonly tool: string;
  /** The start of their JSON. */
  readonly arguments: string;
  status?: number;
}

/** What a script gets from a call. With an `error`, the call throws. */
interface Reply {
  readonly status: number;
  readonly headers?: object | undefined;
  /** The body, as JSON. */
  readonly json?: string | undefined;
  readonly error?: string | undefined;
}

const ASKED = 428;

/** The tool calls of one script. Each is checked, counted and observed as if the script's caller had sent it. */
export class ScriptCalls {
  readonly writes: Write[] = [];

  constructor(readonly script: McpRequest, readonly readsOnly: boolean) {}

  /** Gives the reply as JSON. It rejects only to end the whole request, as with a challenge to sign in. */
  async answer(name: string, json: string, signal: AbortSignal): Promise<string> {
    const tool = this.script.catalogue.tools.get(name);
    const write: Write = { tool: name, arguments: clipped(json, 200).toWellFormed() };
    const args = this.#parse(json);
    const request = this.#requestFor(name, args, signal, write);
    const work = () => this.#reply(request, name, args, write);
    const { observation } = this.script;
    const reply = observation ? observed(request, observation, { target: name, tool, args }, work) : work();
    const { json: body = "null", ...head } = await reply;
    return `${JSON.stringify(head).slice(0, -1)},"body":${body}}`;
  }

  #parse(json: string): JsonObject | undefined {
    try {
      const args = parseJson(json, this.script.limits.jsonDepth + 1, true);
      return isObject(args) ? args : undefined;
    } catch {
      return undefined;
    }
  }

  #requestFor(name: string, args: JsonObject | undefined, signal: AbortSignal, write: Write): McpRequest {
    const { mount, catalogue, peer: sender, message: { id, method }, version } = this.script;
    const { writes } = this;
    const peer: Peer = {
      signal,
      context: sender.context,
      version: sender.version,
      messageHeaders: sender.messageHeaders,
      notify: (notification) => signal.aborted || sender.notify(notification),
      keepAlive: () => sender.keepAlive?.(),
      // A client answers a challenge by sending the script again, which must not repeat a write.
      get canRefuse() {
        return sender.canRefuse && !signal.aborted && writes.every((other) => other === write);
      },
    };
    // The progress of one call is not that of the script.
    const params = { name, arguments: args, _meta: { ...this.script.meta, progressToken: undefined } };
    const request = new McpRequest(mount, catalogue, peer, { id, method, params }, version);
    request.script = this.script;
    return request;
  }

  async #reply(request: McpRequest, name: string, args: JsonObject | undefined, write: Write): Promise<Reply> {
    const { catalogue, mount, peer } = request;
    try {
      await mount.limiter?.(peer.context);
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      return { status: error.status, headers: Object.fromEntries(new Headers(error.headers)), error: error.message };
    }
    const tool = await request.ifVisible(catalogue.tools.get(name));
    if (!tool || !isForModel(tool)) {
      note(request, UNKNOWN_NAME);
      const known = await request.visibleAmong(catalogue.tools.values().filter(isForModel));
      return { status: 404, error: suggesting(`Unknown tool ${quoted(name)}`, nearestNames(name, known)) };
    }
    if (this.readsOnly && !tool.hints.readOnlyHint) {
      note(request, WRONG_PROXY);
      const other = catalogue.prefix + (request.settings.scripts!.writes ? "run_script" : "call_tool");
      return {
        status: 403,
        error: `Cannot call "${name}" in a read-only script: it may change things, so use ${other}`,
      };
    }
    // A script has no place to read that a misspelt filter was ignored, so that is refused even without `strict`.
    const unknown = args && unknownIn(request, tool, args);
    if (!args || unknown) {
      const fault = unknown
        ? refusalOf(unknown)
        : `Expected one object of arguments, of up to ${request.limits.jsonDepth} levels.`;
      return { status: 400, error: `${name}: ${fault}${await usageOf(request, tool)}` };
    }
    if (peer.signal.aborted) return { status: 503, error: "The script has been stopped" };

    if (!tool.hints.readOnlyHint) this.writes.push(write);
    return await run(request, tool, args, write);
  }
}

async function run(request: McpRequest, tool: Tool, args: JsonObject, write: Write): Promise<Reply> {
  let output: Output;
  try {
    output = await callRoute(request, tool, args);
  } catch (error) {
    const hasAsked = error instanceof InputRequired ||
      (error instanceof JsonRpcError && error.code === ERROR.missingCapability);
    if (!hasAsked) throw error;
    write.status = ASKED;
    note(request, { reason: "asks_in_script" });
    return { status: ASKED, error: `Cannot call "${tool.name}" in a script: it asks a question, so call it directly` };
  }
  const { status, skipped, truncated } = output;
  write.status = skipped ? 403 : status;
  const reply = { status, headers: headOf(request, output).headers, json: await bodyOf(output) };
  if (skipped) return { ...reply, error: `${tool.name}: ${SKIPPED}` };
  if (truncated) return { status, error: `${tool.name} gave more than its limit of ${maxBytesOf(tool.spec)} bytes` };
  if (status < 400) return reply;
  const { detail = reply.json ?? "" } = Object(valueOf(output));
  const usage = issuesIn(output) ? await usageOf(request, tool) : "";
  return { ...reply, error: `${tool.name} answered ${status}: ${clipped(String(detail), 1000)}${usage}` };
}

async function usageOf({ mount }: McpRequest, tool: Tool): Promise<string> {
  return `\n${(await mount.definitions()).usage(tool)}`;
}

/** The whole body as JSON. A file has the form in which a tool takes one. */
async function bodyOf(output: Output): Promise<string | undefined> {
  const { spool, bytes, isBinary, contentType = "application/octet-stream" } = output;
  const text = spool
    ? (await Array.fromAsync(spool.chunks).finally(spool.discard)).join("")
    : bytes?.toBase64() ?? output.text;
  if (isBinary) return JSON.stringify({ type: essenceOf(contentType), data: text });
  return text === null ? undefined : jsonOf({ ...output, text }) ?? JSON.stringify(text);
}

/** Does a call's work in sight of the app's observers, as a part of the script's own call. */
async function observed(
  request: McpRequest,
  parent: Observation,
  { target, tool, args }: { target: string; tool: Tool | undefined; args: JsonObject | undefined },
  work: () => Promise<Reply>,
): Promise<Reply> {
  // Without the script's `meta`, whose `traceparent` would make the call a sibling of the script.
  const message = { ...parent.message!, meta: {}, proxy: parent.target, isError: true as boolean };
  const subject = { kind: "tool", method: parent.method, target, operation: tool?.name, action: tool?.action, message };
  const observation = request.observation = new Observation(subject, request.peer.context, parent);
  return await observation.run(async () => {
    if (args) observation.noteArguments(args, headerArguments(tool));
    try {
      const reply = await work();
      observation.status = reply.status;
      message.isError = reply.error !== undefined;
      return reply;
    } catch (error) {
      observation.status = error instanceof HttpError ? error.status : 500;
      throw error;
    } finally {
      if (parent.clientLeft || request.script!.peer.signal.aborted) observation.noteClientLeft();
      observation.end();
    }
  });
}

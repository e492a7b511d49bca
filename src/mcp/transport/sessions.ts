// Sessions of Streamable HTTP. All that they hold is in the app's backend, so any instance can serve any request.
import { ownerOf } from "../../auth/mod.ts";
import {
  addService,
  type Change,
  type Context,
  openRecords,
  type Settings,
  States,
  StoreFull,
} from "../../core/mod.ts";
import { HttpError, parseJson, toExactJson } from "../../http/mod.ts";
import type { McpSettings } from "../config/options.ts";
import { type JsonObject, JsonRpcError } from "../protocol/json-rpc.ts";

export const SESSION_HEADER = "mcp-session-id";

/** A session's record has this as its `state`, and a field `answer <id>` for each answer that is yet to be taken. */
export interface SessionState {
  /** Of the record's format. */
  readonly version: 1;
  readonly owner: string;
  /** The path of its server. */
  readonly path: string;
  readonly protocolVersion: string;
  readonly capabilities: JsonObject;
  readonly logLevel?: string;
  /** The ids of the latest requests that were cancelled, as JSON. */
  readonly cancelled: readonly string[];
  /** The questions that wait, by id. `until` clears one whose instance has died. */
  readonly asked: Readonly<Record<string, { readonly until: number; readonly isAnswered?: boolean }>>;
  readonly uris: readonly string[];
  /** The open GET stream, with the URIs that it has taken up. */
  readonly stream?: { readonly name: string; readonly uris: readonly string[] } | undefined;
}

const MAX_CANCELLED = 50;
const MAX_ASKED = 100;
const MAX_ANSWER_LENGTH = 1024 * 1024;
// Nothing tells whether a client that only said hello will ever come back.
const FIRST_TIMEOUT = 60_000;

/** The sessions of the servers that one call of `mountMcp` set up. */
export class Sessions {
  readonly #states: States<SessionState>;

  constructor(app: Settings, private readonly settings: McpSettings) {
    this.#states = new States(openRecords(app, "sessions", settings.maxSessions));
    addService(app, {
      check(role): void {
        if (role !== "workers" || app.backend) return;
        throw new TypeError(
          "Cannot keep MCP sessions with several workers: share them with createApp({ backend: redisBackend(client) })",
        );
      },
    });
  }

  /** Gives the new session's id. */
  async create(context: Context, protocolVersion: string, capabilities: JsonObject): Promise<string> {
    const id = crypto.randomUUID();
    const owner = await ownerOf(context, id);
    const state: SessionState = {
      version: 1,
      owner,
      path: context.path,
      protocolVersion,
      capabilities,
      cancelled: [],
      asked: {},
      uris: [],
    };
    await this.#states.add(id, { state, ttl: Math.min(FIRST_TIMEOUT, this.settings.sessionTimeout) }).catch(
      unavailable,
    );
    return id;
  }

  /** Throws a 404 unless the session exists and is this caller's, which tells a client to begin another. */
  async open(context: Context, id: string): Promise<Session> {
    const session = new Session(this.#states, id, this.settings.sessionTimeout);
    let state = /^[\da-f-]{36}$/.test(id) ? await session.renew() : undefined;
    const owner = state && await ownerOf(context, id);
    // A client may connect first, and sign in when a tool asks for that.
    if (state?.owner === "" && owner) {
      state = await session.change((state) => state.owner === "" ? { owner } : undefined);
    }
    if (state && state.owner === owner && state.path === context.path) return Object.assign(session, { state });
    throw new HttpError(404, "There is no such session, or it has expired: initialize again");
  }
}

export class Session {
  /** As the request found it. */
  state!: SessionState;

  constructor(private readonly states: States<SessionState>, readonly id: string, readonly timeout: number) {}

  renew(): Promise<SessionState | undefined> {
    return this.states.get(this.id, this.timeout).catch(unavailable);
  }

  change(
    edit: (state: SessionState) => Partial<SessionState> | undefined,
    fields?: Change<unknown>["fields"],
  ): Promise<SessionState | undefined> {
    return this.states.change(this.id, (state) => {
      const changes = edit(state);
      return changes && { state: { ...state, ...changes }, fields };
    }).catch(unavailable);
  }

  follow(signal: AbortSignal): AsyncGenerator<SessionState> {
    return this.states.follow(this.id, signal);
  }

  /** Waits for a state that passes the test. False if the session ends or the signal fires first. */
  async reaches(test: (state: SessionState) => boolean, signal: AbortSignal): Promise<boolean> {
    for await (const state of this.follow(signal)) if (test(state)) return true;
    return false;
  }

  end(): Promise<void> {
    return this.states.records.delete(this.id).catch(unavailable);
  }

  async cancel(requestId: unknown): Promise<void> {
    await this.change(({ cancelled }) => ({ cancelled: [...cancelled, toExactJson(requestId)].slice(-MAX_CANCELLED) }));
  }

  /** Gives the client's response to a question, whichever instance it reaches. */
  async awaitResponse(id: string, timeout: number, signal: AbortSignal, send: () => void): Promise<unknown> {
    await this.change(({ asked }) => {
      const waiting = Object.entries(asked).filter(([, { until }]) => until > Date.now());
      if (waiting.length < MAX_ASKED) {
        return { asked: { ...Object.fromEntries(waiting), [id]: { until: Date.now() + timeout } } };
      }
      throw new HttpError(429, `The client has more than the limit of ${MAX_ASKED} questions to answer`);
    });
    const field = `answer ${id}`;
    try {
      send();
      if (await this.reaches(({ asked }) => asked[id]?.isAnswered === true, signal)) {
        return parseJson(await this.states.records.read(this.id, field).catch(unavailable) ?? "null", Infinity, true);
      }
      if (!signal.aborted) throw new HttpError(404, "The session ended before the answer came");
    } finally {
      await this.change(({ asked: { [id]: _done, ...asked } }) => ({ asked }), { [field]: null }).catch(() => {});
    }
  }

  /** Keeps a response for the instance that waits for it, and ignores one that nothing waits for. */
  async answer(id: string, response: unknown): Promise<void> {
    const text = toExactJson(response);
    if (text.length > MAX_ANSWER_LENGTH) {
      throw new HttpError(413, `The answer is longer than the limit of ${MAX_ANSWER_LENGTH} characters`);
    }
    await this.change(({ asked }) => {
      const isOpen = Object.hasOwn(asked, id) && !asked[id].isAnswered;
      return isOpen ? { asked: { ...asked, [id]: { ...asked[id], isAnswered: true } } } : undefined;
    }, { [`answer ${id}`]: text });
  }
}

/** The backend has logged the cause of an outage. */
function unavailable(cause: unknown): never {
  if (cause instanceof HttpError || cause instanceof JsonRpcError) throw cause;
  const detail = cause instanceof StoreFull
    ? "The server has no room for more sessions (maxSessions)"
    : "The sessions cannot be reached now";
  throw new HttpError(503, detail, { headers: { "retry-after": "5" }, cause });
}

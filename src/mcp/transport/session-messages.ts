// The POSTs of a client that has a session, or is to get one.
import { toExactJson } from "../../http/mod.ts";
import { discard, serialize } from "../protocol/json.ts";
import { invalidParams, isId, type JsonRpcResponse } from "../protocol/json-rpc.ts";
import { IS_MODERN } from "../protocol/versions.ts";
import type { McpServer } from "../server/server.ts";
import { answerBatch } from "./batch.ts";
import type { HttpPeer } from "./http-peer.ts";
import { answeredBy, handleInSession, isLegacyRequest, type LegacySession, putQuestion } from "./legacy-session.ts";
import { LegacySubscriptions, tooManySubscriptions } from "./legacy-subscriptions.ts";
import type { Answer } from "./response.ts";
import { type Session, SESSION_HEADER, type Sessions } from "./sessions.ts";

// How long a subscription waits for the session's stream to take it up, which may be on an instance that has died.
const STREAM_TIMEOUT = 2000;

/** Gives nothing for a message that has no session, which is answered as on a stateless server. */
export function answerInSession(
  server: McpServer,
  sessions: Sessions,
  message: unknown,
  peer: HttpPeer,
): Promise<Answer> | undefined {
  const { context } = peer;
  if (IS_MODERN.get(peer.version!)) return undefined;
  if (isLegacyRequest(message) && message.method === "initialize") {
    const begin: LegacySession["begin"] = async (version, capabilities) => {
      peer.addHeader(SESSION_HEADER, await sessions.create(context, version, capabilities));
    };
    return handleInSession(server, { begin } as LegacySession, message, peer);
  }
  const id = context.header(SESSION_HEADER);
  if (id === null) return undefined;
  return sessions.open(context, id).then((session) => {
    const messages = new SessionMessages(server, session, peer);
    return Array.isArray(message)
      ? answerBatch(server, message, peer, (it) => messages.handle(it))
      : messages.handle(message);
  });
}

class SessionMessages implements LegacySession {
  constructor(private readonly server: McpServer, private readonly session: Session, private readonly peer: HttpPeer) {
    const { protocolVersion, capabilities, logLevel } = session.state;
    const timeout = server.mount.settings.questionTimeout;
    peer.version ??= protocolVersion;
    peer.capabilities = capabilities;
    peer.logLevel = logLevel;
    // A question travels on the call's own event stream.
    if (!peer.takesEvents) return;
    peer.ask = (question) =>
      putQuestion(question, peer, timeout, (id, signal, send) => session.awaitResponse(id, timeout, signal, send));
  }

  async handle(message: unknown): Promise<JsonRpcResponse | undefined> {
    const { server, session, peer } = this;
    const { id, method, params } = Object(message);
    const answered = answeredBy(message);
    if (answered) await session.answer(answered, message);
    if (method === "notifications/cancelled" && isId(params?.requestId)) await session.cancel(params.requestId);

    const over = new AbortController();
    let cancelled: AbortController | undefined;
    // Most calls never look at their signal, and then nothing is watched.
    peer.cancellation = () => {
      if (cancelled) return cancelled.signal;
      const abort = cancelled = new AbortController();
      session.reaches((state) => state.cancelled.includes(toExactJson(id)), over.signal).then(() =>
        over.signal.aborted || abort.abort()
      );
      return abort.signal;
    };
    const response = await handleInSession(server, this, message, peer).finally(() => over.abort());
    // The protocol has a cancelled request get no response.
    return response && cancelled?.signal.aborted ? void discard(serialize(response)) : response;
  }

  /** An `initialize` always begins another session. */
  begin(): void {}

  setLogLevel(logLevel: string): Promise<unknown> {
    return this.session.change(() => ({ logLevel }));
  }

  async subscribe(uri: string): Promise<void> {
    const { server, session, peer: { context } } = this;
    // The stream does the watching. This trial finds out whether the caller may.
    const trial = new LegacySubscriptions(server, (signal, translate) => ({ context, signal, notify: translate }));
    await trial.subscribe(uri).finally(() => trial.keepOnly([]));
    const limit = server.mount.settings.maxSubscriptions;
    const state = await session.change(({ uris }) => {
      if (uris.includes(uri)) return undefined;
      if (uris.length < limit) return { uris: [...uris, uri] };
      throw tooManySubscriptions(limit);
    });
    if (!state) throw invalidParams("The session has ended");
    await this.#untilStream((uris) => uris.includes(uri));
  }

  async unsubscribe(uri: string): Promise<void> {
    await this.session.change(({ uris }) => ({ uris: uris.filter((other) => other !== uri) }));
    await this.#untilStream((uris) => !uris.includes(uri));
  }

  /** So that a change right after the response is told, or is not. */
  async #untilStream(test: (uris: readonly string[]) => boolean): Promise<void> {
    const waiting = new AbortController();
    const timer = setTimeout(() => waiting.abort(), STREAM_TIMEOUT);
    await this.session.reaches(({ stream }) => !stream || test(stream.uris), waiting.signal);
    clearTimeout(timer);
  }
}

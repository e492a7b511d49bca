import type { Peer } from "../calls/peer.ts";
import type { InputRequest } from "../calls/questions.ts";
import type { JsonObject } from "../protocol/json-rpc.ts";
import { answeredBy, type LegacySession, putQuestion } from "./legacy-session.ts";
import { LegacySubscriptions } from "./legacy-subscriptions.ts";

/** The session of the one client of a pipe. */
export class StdioSession extends LegacySubscriptions implements LegacySession {
  version: string | undefined;
  capabilities: JsonObject | undefined;
  logLevel: string | undefined;
  readonly #asked = new Map<string | undefined, (response: unknown) => void>();

  begin(version: string, capabilities: JsonObject): void {
    this.version = version;
    this.capabilities = capabilities;
  }

  setLogLevel(level: string): void {
    this.logLevel = level;
  }

  ask(question: InputRequest, peer: Peer, timeout: number): Promise<JsonObject> {
    return putQuestion(question, peer, timeout, (id, signal, send) =>
      new Promise((resolve) => {
        if (signal.aborted) return resolve(undefined);
        this.#asked.set(id, resolve);
        signal.addEventListener("abort", () => resolve(void this.#asked.delete(id)));
        send();
      }));
  }

  /** Takes a message that may answer a question. */
  hear(message: unknown): void {
    this.#asked.get(answeredBy(message))?.(message);
  }
}

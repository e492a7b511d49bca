import { logError, type Logger } from "../util/mod.ts";
import { within } from "./within.ts";

// A Redis that answers only some commands in time would otherwise fill the log.
const LOG_INTERVAL = 10_000;

/** Bounds the wait for Redis. The client's own timeout ends once a command is written, so it would not do. */
export class Connection {
  readonly client: { readonly isOpen: boolean; readonly isReady: boolean };
  readonly #timeout: number;
  /** Commands that have timed out, and that Redis has still not answered. */
  #overdue = 0;
  #isFailing = false;
  #quietUntil = 0;

  /** `purpose` is what fails without Redis, as in "count rate limits". */
  constructor(client: Connection["client"], timeout: number, private readonly purpose: string) {
    this.client = client;
    this.#timeout = timeout;
  }

  /** Sends nothing while Redis is away or silent, since the client would queue it without a limit. */
  async ask<Reply extends object>(
    send: () => Promise<Reply>,
    logger: Logger,
    onLate: (reply: Reply) => unknown = () => {},
  ): Promise<Reply> {
    try {
      if (!this.client.isOpen) throw new Error("The Redis client is closed: call its connect()");
      if (!this.client.isReady) throw new Error("The Redis client has no connection");
      if (this.#overdue > 0) throw this.#silence();
      const reply = await this.#inTime(send(), onLate);
      this.#isFailing = false;
      return reply;
    } catch (error) {
      this.#report(logger, error);
      throw error;
    }
  }

  /** Waits for a command that was sent whatever the state of Redis, but only while that is answering. */
  async waitFor(sending: Promise<object>): Promise<void> {
    if (this.client.isReady && this.#overdue === 0) await this.#inTime(sending, () => {});
    else sending.catch(() => {});
  }

  async #inTime<Reply extends object>(sending: Promise<Reply>, onLate: (reply: Reply) => unknown): Promise<Reply> {
    const reply = await within(this.#timeout, sending);
    if (reply) return reply;
    this.#overdue++;
    sending.finally(() => this.#overdue--).then(onLate).catch(() => {});
    throw this.#silence();
  }

  #silence(): Error {
    return new Error(`Redis did not answer within ${this.#timeout} ms (timeout)`);
  }

  /** Once for each outage. */
  #report(logger: Logger, error: unknown): void {
    if (this.#isFailing || Date.now() < this.#quietUntil) return;
    this.#isFailing = true;
    this.#quietUntil = Date.now() + LOG_INTERVAL;
    logError(logger, `Cannot ${this.purpose} in Redis`, error);
  }
}

import type { Pipeline } from "../core/mod.ts";
import { logError } from "../util/mod.ts";
import type { ServeSettings } from "./options.ts";
import { SocketAdapter } from "./socket-adapter.ts";

/** A runtime's server, once it listens. */
export interface Listener {
  readonly port: number;
  /** Stops accepting, and resolves when the last request is answered. */
  drain(): Promise<void>;
  /** Gives up on the requests that are left. */
  cut(): void;
}

/** An adapter that listens on a port. */
export abstract class ListeningAdapter<Info> extends SocketAdapter<Info> {
  readonly loopback: boolean;

  constructor(protected readonly pipeline: Pipeline, protected readonly settings: ServeSettings) {
    super();
    this.loopback = /^(localhost|127(\.\d+){3}|::1)$/i.test(settings.hostname);
  }

  abstract listen(sharePort: boolean): Listener;

  /** Answers for a response that the runtime could not send. The pipeline itself never throws. */
  protected failed(error: unknown): Response {
    logError(this.pipeline.settings.logger, "Cannot send a response", error);
    return new Response(null, { status: 500 });
  }
}

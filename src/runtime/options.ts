import { checkOptions, is, type Rules } from "../util/mod.ts";

/** Where and how an app listens. */
export interface ServeOptions {
  /** The address to listen on. The default, `127.0.0.1`, admits only this machine; `0.0.0.0` admits any. */
  readonly hostname?: string;
  /** The default is 3000, and 0 takes a free one. */
  readonly port?: number;
  /** Serves HTTPS with this certificate chain and private key, both as PEM text. */
  readonly tls?: { readonly cert: string; readonly key: string };
  /** The number of processes that share the port, on Linux. Each runs the whole program again. The default is 1. */
  readonly workers?: number;
  /** The milliseconds that closing waits for requests before it gives up. The default is 8,000. */
  readonly shutdownTimeout?: number;
}

/** An app that is listening. */
export interface Server {
  /** Such as `http://127.0.0.1:3000`, with no trailing slash. */
  readonly url: string;
  /**
   * Stops accepting, ends event streams and WebSockets, and waits for requests until `shutdownTimeout`. The
   * `shutdownDelay` of `mountHealth` comes before all that.
   */
  close(): Promise<void>;
}

/** The options, checked and with their defaults. */
export type ServeSettings = Required<Omit<ServeOptions, "tls">> & Pick<ServeOptions, "tls">;

/** A failure to start that its message explains in full. */
export class ServeError extends Error {
  override readonly name: string = "ServeError";
}

// A timer fires at once if its delay is any longer.
const LONGEST_DELAY = 2 ** 31 - 1;

/** The numbers are checked below, where a mistake is a `ServeError`. */
export const SERVE_RULES: Rules<ServeOptions> = {
  hostname: is.text,
  port: is.anything,
  tls: is.anything,
  workers: is.anything,
  shutdownTimeout: is.anything,
};

export function resolveServeOptions(options: ServeOptions): ServeSettings {
  checkOptions("serve", options, SERVE_RULES);
  // The default deadline comes before the ten seconds after which Docker kills a process.
  const { hostname, port = 3000, tls, workers = 1, shutdownTimeout = 8000 } = options;
  if (!(Number.isInteger(port) && port >= 0 && port <= 65535)) {
    throw new ServeError(`Cannot listen on port "${port}": give a whole number from 0 to 65535`);
  }
  if (!(Number.isInteger(workers) && workers >= 1)) {
    throw new ServeError(`Cannot start "${workers}" workers: give a whole number from 1`);
  }
  if (!(shutdownTimeout >= 0)) {
    throw new ServeError(`Cannot use "${shutdownTimeout}" as shutdownTimeout: give milliseconds, from 0`);
  }
  return {
    hostname: hostname?.replace(/^\[(.*)\]$/, "$1") || "127.0.0.1",
    port,
    tls: tls && { cert: pem(tls.cert, "cert"), key: pem(tls.key, "key") },
    workers,
    shutdownTimeout: Math.min(shutdownTimeout, LONGEST_DELAY),
  };
}

export function urlOf({ hostname, tls }: ServeSettings, port: number): string {
  return `${tls ? "https" : "http"}://${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`;
}

function pem(text: unknown, name: string): string {
  if (typeof text === "string" && text.includes("-----BEGIN")) return text.trim();
  throw new ServeError(`Cannot use tls.${name}: give the text of a PEM file, not its path or its bytes`);
}

import { type App, type Controller, type InGroup, pipelineOf } from "../../core/mod.ts";
import { checkOptions, is, type Rules } from "../../util/mod.ts";
import { CookieJar } from "./cookie-jar.ts";
import { buildRequest, combineHeaders, type TestRequestInit } from "./request.ts";
import { readBody, ResponseError } from "./response-error.ts";
import { type Connection, TestAdapter } from "./test-adapter.ts";
import type { TestSocket } from "./test-socket.ts";
import { type TypedCalls, typedCalls } from "./typed-calls.ts";

/** What every request of a {@linkcode testClient} has. */
export interface TestClientOptions {
  /** The default is `http://localhost`. Give an `https:` one to pass `@ForceTls`. */
  readonly baseUrl?: string | URL;
  /** Sent unless a request sets the same header. */
  readonly headers?: HeadersInit;
  /** The address that the app sees. The default is `127.0.0.1`. */
  readonly clientIp?: string;
}

/** Sends requests through an app's middleware and routes. It keeps cookies, and follows no redirect. */
export interface TestClient {
  /** The cookies that it holds now, by name. */
  readonly cookies: ReadonlyMap<string, string>;
  /** Sends a request with the verb in `init.method`. */
  fetch(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Sends a GET. */
  get(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Sends a HEAD. */
  head(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Sends a POST. */
  post(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Sends a PUT. */
  put(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Sends a PATCH. */
  patch(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Sends a DELETE. */
  delete(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Sends an OPTIONS. */
  options(path: string | URL, init?: TestRequestInit): Promise<Response>;
  /** Opens a WebSocket, or rejects with a `ResponseError`. */
  socket(path: string | URL, init?: Pick<TestRequestInit, "headers" | "query">): Promise<TestSocket>;
  /** A controller's routes as functions, which resolve to the body, or reject with a `ResponseError` from 400 up. */
  of<Instance extends Controller>(
    controller: new (context: never) => Instance,
    options?: InGroup,
  ): TypedCalls<Instance>;
}

export const CLIENT_RULES: Rules<TestClientOptions> = { baseUrl: is.location, headers: is.anything, clientIp: is.text };

const HANDSHAKE = {
  "connection": "Upgrade",
  "upgrade": "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": btoa("sixteen bytes ok"),
};

/** Makes a client for an app. Each has cookies of its own, so two clients are two users. */
export function testClient(app: App, options: TestClientOptions = {}): TestClient {
  checkOptions("testClient", options, CLIENT_RULES);
  const { baseUrl = "http://localhost", clientIp: address = "127.0.0.1" } = options;
  const answer = pipelineOf(app).listener(new TestAdapter());
  const jar = new CookieJar();

  const send = async (path: string | URL, init: TestRequestInit = {}, connection: Connection = { address }) => {
    const url = new URL(path, baseUrl);
    const headers = combineHeaders(options.headers, init.headers);
    const cookie = [headers.get("cookie"), jar.headerFor(url)].filter(Boolean).join("; ");
    if (cookie) headers.set("cookie", cookie);
    const response = await answer(buildRequest(url, { ...init, headers }), connection);
    jar.store(url, response);
    return response;
  };
  const verb = (method: string): TestClient["get"] => (path, init) => send(path, { ...init, method });

  return {
    get cookies(): ReadonlyMap<string, string> {
      return jar.values();
    },
    fetch: (path, init) => send(path, init),
    get: verb("GET"),
    head: verb("HEAD"),
    post: verb("POST"),
    put: verb("PUT"),
    patch: verb("PATCH"),
    delete: verb("DELETE"),
    options: verb("OPTIONS"),
    async socket(path, init): Promise<TestSocket> {
      const connection: Connection = { address };
      const response = await send(path, { ...init, headers: combineHeaders(HANDSHAKE, init?.headers) }, connection);
      if (connection.socket) return connection.socket;
      throw new ResponseError(`The WebSocket at ${path}`, response, await readBody(response));
    },
    of: (controller, options) => typedCalls(app, controller, send, options),
  };
}

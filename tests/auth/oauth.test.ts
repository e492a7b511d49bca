import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Base, Controller, Get, Post } from "@oribi/oribi";
import { Authenticate, bearerJwt, callerOf, Scopes } from "@oribi/oribi/auth";
import { Mcp } from "@oribi/oribi/mcp";
import { serve } from "@oribi/oribi/serve";
import { decodeJwt } from "jose";
import { assert } from "../assert.ts";
import { MODERN, mounted } from "../mcp/support.ts";
import { freePort } from "../support/processes.ts";
import { desktopApp, startProvider } from "./provider.ts";
import { bearing, notesBehind } from "./support.ts";

const info = { name: "test", version: "1.0.0" };
const MODERN_SDK = {
  newClient: () => new v2.Client(info, { versionNegotiation: { mode: { pin: MODERN } } }),
  Transport: v2.StreamableHTTPClientTransport,
  Unauthorized: v2.UnauthorizedError,
  finish: (transport, callback) => transport.finishAuth(callback),
};
const LEGACY_SDK = {
  newClient: () => new Client(info),
  Transport: StreamableHTTPClientTransport,
  Unauthorized: UnauthorizedError,
  finish: (transport, callback) => transport.finishAuth(callback.get("code")),
};

function roomsBehind(token) {
  @Authenticate(token)
  @Scopes("read")
  abstract class Application extends Controller {
    @Get("/me")
    me() {
      const { id, scopes } = callerOf(this);
      return { id, scopes };
    }
  }

  class Rooms extends Application {
    @Post("/")
    @Scopes("write")
    book() {}
  }

  @Base("/rooms/:room_id")
  @Mcp({ endpoint: true })
  class Room extends Application {}

  return [Rooms, Room];
}

/** An app that is told its issuer and its audience, and nothing else about OAuth. */
async function start(t, controllersBehind) {
  const provider = await startProvider(t, ["read", "write", "admin"]);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { app, logged } = mounted(
    [controllersBehind(bearerJwt({ issuer: provider.url, audience: `${url}/mcp` }))].flat(),
  );
  const server = await serve(app, { port });
  t.after(() => server.close());
  return { url, logged, steps: provider.steps };
}

/** A client that knows only the MCP URL. */
function clientOf(t, { newClient, Transport, Unauthorized, finish }, url) {
  const authProvider = desktopApp();
  let client, transport;
  t.after(() => client.close());
  return {
    kept: authProvider.kept,
    connect: () => (client = newClient()).connect(transport = new Transport(new URL(url), { authProvider })),
    call: async (name) => (await client.callTool({ name, arguments: {} })).structuredContent,
    /** Takes a step that sends the user to sign in, and then takes it again. */
    async afterSignIn(step) {
      await assert.rejects(step(), Unauthorized);
      await finish(transport, authProvider.kept.callback);
      return await step();
    },
  };
}

for (const [name, sdk] of Object.entries({ "2.x": MODERN_SDK, "1.x": LEGACY_SDK })) {
  test(`the ${name} client registers, signs in with the least scope, refreshes and steps up`, async (t) => {
    const { url, steps, logged } = await start(t, roomsBehind);
    const { connect, call, afterSignIn, kept } = clientOf(t, sdk, `${url}/mcp`);
    await afterSignIn(connect);
    assert.deepEqual((await call("rooms_me")).body, { id: "user-1", scopes: ["read"] });
    assert.deepEqual(steps.splice(0), ["agree to read", "authorization_code"]);
    assert.equal(
      (await fetch(`${url}/rooms/me`, { method: "HEAD", ...bearing(kept.tokens.access_token) })).status,
      200,
    );

    kept.tokens.access_token = "no-longer-good";
    assert.equal((await call("rooms_me")).status, 200);
    assert.deepEqual(steps.splice(0), ["refresh_token"]);

    // Given a refresh token, the 1.x client tries that in place of asking the user, and gets no further scope.
    if (sdk === LEGACY_SDK) delete kept.tokens.refresh_token;
    assert.equal((await afterSignIn(() => call("rooms_book"))).status, 204);
    assert.deepEqual(steps, ["agree to read write", "authorization_code"]);
    const warnings = logged.warn.filter((line) => !line.startsWith("The description lacks"));
    assert.deepEqual([warnings, logged.error], [[], []]);
  });

  test(`the ${name} client signs in to an endpoint`, async (t) => {
    const { url } = await start(t, roomsBehind);
    const { connect, call, afterSignIn, kept } = clientOf(t, sdk, `${url}/rooms/7/mcp`);
    await afterSignIn(connect);
    assert.equal((await call("me")).body.id, "user-1");
    assert.equal(decodeJwt(kept.tokens.access_token).aud, `${url}/rooms/7/mcp`);
  });

  test(`the ${name} client uses what is public, and signs in when a call first needs it`, async (t) => {
    const { url, steps } = await start(t, notesBehind);
    const { connect, call, afterSignIn } = clientOf(t, sdk, `${url}/mcp`);
    await connect();
    assert.deepEqual([(await call("notes_index")).body, steps], [{ id: null }, []]);
    assert.deepEqual((await afterSignIn(() => call("notes_clear"))).body, { by: "user-1" });
    assert.deepEqual((await call("notes_index")).body, { id: "user-1" });
  });
}

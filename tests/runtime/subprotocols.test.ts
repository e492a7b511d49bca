import { test } from "node:test";
import { Base, Controller, Socket } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { appOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";
import { HANDSHAKE, openRaw } from "./raw.ts";

@Base("/")
class Live extends Controller {
  @Socket("/")
  live(_args, socket) {
    socket.close();
  }
}

test("the first subprotocol is chosen, however the offer is spaced", async (t) => {
  const url = await listen(t, appOf([Live]).app);
  for (const offer of ["a, b", "a,b", "a\t , b", `a,b${" ".repeat(10_000)}c`]) {
    const raw = await openRaw(url);
    raw.request("GET /", { ...HANDSHAKE, "sec-websocket-protocol": offer });
    const head = await raw.waitFor("\r\n\r\n");
    raw.socket.destroy();
    assert.match(head, /^HTTP\/1.1 101/);
    assert.deepEqual(head.toLowerCase().match(/^sec-websocket-protocol: .*/gm), ["sec-websocket-protocol: a"]);
  }
});

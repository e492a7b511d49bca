import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Around, Base, Before, Controller, Get, param, Post, redirect, Rescue, t } from "@oribi/oribi";
import { Mcp, Prompt } from "@oribi/oribi/mcp";
import { assert } from "../assert.ts";
import { mounted } from "./support.ts";

const nothing = () => {};

function notesWith({ before = nothing, around = (next) => next(), action = () => "note" }) {
  @Base("/notes")
  class Notes extends Controller {
    @Before()
    guard() {
      return before();
    }

    @Around()
    wrap(_args, next) {
      return around(next);
    }

    @Rescue(RangeError, { status: 200 })
    soften() {
      return "Please sign in";
    }

    @Get("/")
    @Mcp({ resource: "app://notes" })
    index() {
      return action(this);
    }

    @Prompt()
    review() {
      return "Review it";
    }
  }
  return [Notes];
}

const signInPage = () => new Response("Please sign in", { headers: { "content-type": "text/html" } });
const STOPS = {
  "a filter's redirect": [{ before: () => redirect("/sign-in") }],
  "a filter's sign-in page": [{ before: signInPage }],
  "an around filter's page": [{ around: signInPage }],
  "a filter's error that is rescued with 200": [{ before: () => Promise.reject(new RangeError()) }],
  "middleware's page": [{}, { middleware: [(_request, next, { call }) => call ? signInPage() : next()] }],
};

for (const [name, [steps, appOptions]] of Object.entries(STOPS)) {
  test(`${name} in place of the action is an error`, async () => {
    const { client } = mounted(notesWith(steps), {}, appOptions);
    for (const result of [await client.call("notes_index"), await client.call("call_tool", { name: "notes_index" })]) {
      assert.equal(result.isError, true);
      assert.match(result.content[0].text, /^The action did not run/);
    }
    assert.match((await client.refusal("resources/read", { uri: "app://notes" })).message, /did not run|Redirect/);
    assert.match((await client.refusal("prompts/get", { name: "notes_review" })).message, /did not run|Redirect/);
  });
}

test("a redirect from the action itself is no error", async () => {
  const { client } = mounted(notesWith({ action: () => redirect("/notes/1", 303) }));
  const { isError, structuredContent } = await client.call("notes_index");
  assert.deepEqual([isError, structuredContent], [false, { status: 303, headers: { location: "/notes/1" } }]);
});

test("a filter's sign-in page does not pass the authProbe", async () => {
  const statusWith = async (steps) =>
    (await mounted(notesWith(steps), { authProbe: "/notes" }).client.send("tools/list")).status;
  assert.deepEqual([await statusWith({ before: signInPage }), await statusWith({})], [401, 200]);
});

test("middleware's sign-in page does not pass the authProbe, though middleware may be the probe", async () => {
  const statusWith = async (authProbe, answer) => {
    const middleware = [(request, next) => request.url.endsWith(authProbe) && answer() || next()];
    const { app, client } = mounted(notesWith({}), { authProbe }, { middleware });
    app.handle("GET", "/plain", () => new Response("Kit"));
    return (await client.send("tools/list")).status;
  };
  for (const path of ["/notes", "/plain", "/notes?full=1"]) {
    assert.deepEqual([await statusWith(path, signInPage), await statusWith(path, nothing)], [401, 200]);
  }
  assert.equal(await statusWith("/whoami", () => new Response("Kit")), 200);
});

test("middleware that sets an optional segment through the query confines a tool call too", async () => {
  @Base("/reports")
  class Reports extends Controller {
    @Get("/?:year/?:tenant")
    show({ tenant }) {
      return { tenant };
    }
  }
  const confine = (request, next) => {
    const url = new URL(request.url);
    if (url.pathname.startsWith("/reports")) url.searchParams.set("tenant", "mine");
    return next(url.href === request.url ? request : new Request(url, request));
  };
  const { client } = mounted([Reports], {}, { middleware: [confine] });
  for (const args of [{ tenant: "other" }, {}, { year: "2027" }]) {
    assert.deepEqual((await client.data("reports_show", args)).body, { tenant: "mine" });
  }
});

test("a file's name counts towards the size of an upload", async () => {
  @Base("/photos")
  class Photos extends Controller {
    @Post("/", { params: { photo: t.File() }, maxBodyBytes: 1000 })
    create() {}
  }
  const { client } = mounted([Photos]);
  const statusWith = async (name) => (await client.data("photos_create", { photo: { data: "AAAA", name } })).status;
  assert.deepEqual([await statusWith("a.png"), await statusWith("a".repeat(5000))], [204, 413]);
});

test("a list that a model sends as text is read as HTTP reads it", async () => {
  const names = t.Optional(t.Array(t.String()));
  @Base("/tags")
  class Tags extends Controller {
    @Get("/", { params: { tags: names, zones: param(names, { header: "zones" }) } })
    index(args) {
      return args;
    }
  }
  const { body } = await mounted([Tags]).client.data("tags_index", { tags: "[draft]", zones: "a, b" });
  assert.deepEqual(body, { tags: ["[draft]"], zones: ["a", "b"] });
});

test("cookies and credentials never reach the model", async () => {
  const secrets = ["set-cookie", "authorization", "x-api-key", "proxy-authorization", "authentication-info", "x-token"];
  const names = [...secrets, "x-internal", "server-timing", "link"];
  const action = () => Response.json(1, { headers: names.map((name) => [name, "a=b"]) });
  const shownWith = async (options) => {
    const { client } = mounted(notesWith({ action }), { forwardHeaders: ["X-Token"], ...options });
    return Object.keys((await client.data("notes_index")).headers).filter((name) => names.includes(name));
  };
  assert.deepEqual(await shownWith({ excludedResponseHeaders: ["X-Internal"] }), ["link", "server-timing"]);
  assert.deepEqual(await shownWith({}), ["link", "x-internal"]);
});

test("a timeout from middleware fires the signal of a tool call", async () => {
  const action = ({ signal }) => sleep(10_000, "not fired", { signal }).catch(() => signal.reason.name);
  for (const isForCall of [true, false]) {
    const timeout = (request, next, { call }) =>
      Boolean(call) === isForCall ? next(new Request(request, { signal: AbortSignal.timeout(20) })) : next();
    const { client } = mounted(notesWith({ action }), {}, { middleware: [timeout] });
    assert.equal((await client.data("notes_index")).body, "TimeoutError");
  }
});

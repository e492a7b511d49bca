import { test } from "node:test";
import { Base, Before, Controller, Get, group, Socket } from "@oribi/oribi";
import { Authenticate, callerOf, httpAuth, Public, requireCaller, Scopes } from "@oribi/oribi/auth";
import { testInstance } from "@oribi/oribi/testing";
import { assert } from "../assert.ts";
import { appOf } from "../support/requests.ts";
import { listen } from "../support/serving.ts";
import { appBehind, bearing, keyScheme, notesBehind, withKey } from "./support.ts";

const key = keyScheme();
// A token is its own list of scopes.
const token = httpAuth({ scheme: "Bearer", verify: (text) => ({ id: "user", scopes: text.split("+") }) });

async function statuses({ send }, path, ...inits) {
  return (await Promise.all(inits.map((init) => send(path, init)))).map(({ status }) => status);
}

test("the nearest @Authenticate replaces the others, and scopes add up", async () => {
  @Authenticate(key)
  abstract class Application extends Controller {}

  @Authenticate(token)
  @Scopes("a")
  abstract class Scoped extends Application {}

  @Base("/")
  @Scopes("b")
  class Reports extends Scoped {
    @Get("/usual")
    usual() {}

    @Get("/more")
    @Scopes("c", "a")
    more() {}

    @Get("/open")
    @Public()
    open() {}
  }

  @Base("/keys")
  class Keys extends Application {
    @Get("/")
    index() {}

    @Get("/token")
    @Authenticate(token)
    other() {}
  }
  const app = appOf([Reports, Keys]);
  const admin = withKey("admin-key");
  assert.deepEqual(await statuses(app, "/usual", admin, bearing("a"), bearing("b"), bearing("a+b")), [
    401,
    403,
    403,
    204,
  ]);
  assert.deepEqual(await statuses(app, "/more", bearing("a+b"), bearing("c+b+a")), [403, 204]);
  assert.deepEqual(await statuses(app, "/open", {}, bearing("z")), [204, 204]);
  assert.deepEqual(await statuses(app, "/keys", {}, bearing("a"), admin), [401, 401, 204]);
  assert.deepEqual(await statuses(app, "/keys/token", {}, bearing("a"), admin), [401, 204, 401]);
  const refused = await app.send("/more", bearing("b"));
  assert.equal(refused.headers.get("www-authenticate"), 'Bearer error="insufficient_scope", scope="a b c"');
  assert.equal((await refused.json()).detail, 'The caller lacks the scopes "a", "c"');
});

test("a method's @Scopes or @Authenticate closes it in a public class", async () => {
  @Base("/")
  @Public()
  @Authenticate(key)
  class Pages extends Controller {
    @Get("/")
    index() {}

    @Get("/admin")
    @Scopes("admin")
    admin() {}

    @Get("/mine")
    @Authenticate(key)
    mine() {}
  }
  const app = appOf([Pages]);
  const callers = [{}, withKey("reader-key"), withKey("admin-key")];
  assert.deepEqual(await statuses(app, "/", ...callers), [204, 204, 204]);
  assert.deepEqual(await statuses(app, "/admin", ...callers), [401, 403, 204]);
  assert.deepEqual(await statuses(app, "/mine", ...callers), [401, 204, 204]);
});

test("an override keeps the method's @Scopes, and is public only if it says so itself", async () => {
  const Notes = notesBehind(key);
  class Heir extends Notes {}
  class Changed extends Notes {
    override index() {}
    override clear() {}
  }
  class Opened extends Changed {
    @Public()
    override index() {}
  }
  const app = appOf([Heir, Changed, Opened]);
  assert.deepEqual(await statuses(app, "/heir", {}), [200]);
  assert.deepEqual(await statuses(app, "/changed", {}, { method: "DELETE", ...withKey("reader-key") }), [401, 403]);
  assert.deepEqual(await statuses(app, "/opened", {}), [204]);
});

test("a controller in two groups is guarded in both", async () => {
  const Notes = notesBehind(key);
  const app = appOf([group("/v1", [Notes], { name: "v1" }), group("/v2", [Notes], { name: "v2" })]);
  for (const base of ["/v1/notes", "/v2/notes"]) {
    assert.deepEqual(await statuses(app, base, {}), [200]);
    assert.deepEqual(await statuses(app, `${base}/me`, {}, withKey("reader-key")), [401, 200]);
  }
});

test("a rule that could not be kept is a set-up error", () => {
  const serving = (onClass, onMethod, onFilter = []) => () => {
    const all = (decorators) => (target, context) => decorators.forEach((decorate) => decorate(target, context));
    @all(onClass)
    class Notes extends Controller {
      @Get("/")
      @all(onMethod)
      index() {}

      @Before()
      @all(onFilter)
      load() {}
    }
    appOf([Notes]);
  };
  assert.throws(serving([], [Scopes("admin")]), /Notes\.index: @Scopes has no caller to check/);
  assert.throws(serving([Scopes("admin")], []), /Notes\.index: @Scopes has no caller to check/);
  assert.throws(serving([Scopes("admin")], [Public()]), /Notes\.index: @Scopes has no caller to check/);
  assert.throws(serving([Authenticate(key)], [Public(), Scopes("admin")]), /keep one of the two/);
  assert.throws(serving([Authenticate(key), Authenticate(token)], []), /@Authenticate twice/);
  assert.throws(serving([], [], [Authenticate(key)]), /Notes\.load/);
  assert.throws(serving([Authenticate(key)], [], [Scopes("admin")]), /Notes\.load/);
  for (const bare of [Authenticate, Public, Scopes]) assert.throws(serving([], [bare]), /with parentheses/);
  for (const schemes of [[], [undefined], [keyScheme], [[key]]]) {
    assert.throws(() => Authenticate(...schemes), /@Authenticate needs schemes/);
  }
  for (const scope of ["a b", "", ["a"], undefined, 'a"', "é"]) assert.throws(() => Scopes(scope), /in @Scopes/);
  assert.throws(() => Scopes(), /needs a scope/);
  assert.throws(() => Public({ only: ["index"] }), /takes no options/);
});

test("caches are told that an answer depends on the credentials, and keep none that is personal", async () => {
  const caching = (response) => ["vary", "cache-control"].map((name) => response.headers.get(name));
  const { send } = appBehind([token, key]);
  const [vary] = caching(await send("/notes"));
  assert.match(vary, /Authorization, X-API-Key/);
  assert.deepEqual(caching(await send("/notes")), [vary, null]);
  assert.deepEqual(caching(await send("/notes", withKey("reader-key"))), [vary, "private"]);

  @Authenticate(key)
  class Own extends Controller {
    @Get("/")
    show() {
      return new Response("", { headers: { "cache-control": "no-store", vary: "Accept-Language" } });
    }
  }
  const own = await appOf([Own]).send("/own", withKey("reader-key"));
  assert.deepEqual(caching(own), ["Accept-Language, X-API-Key", "no-store"]);
});

test("a WebSocket is checked before its upgrade, and its action has the caller", async (t) => {
  @Authenticate(key)
  class Chat extends Controller {
    @Socket("/")
    join(_args, socket) {
      socket.send(callerOf(this).id);
    }
  }
  const url = (await listen(t, appOf([Chat]).app)).replace("http", "ws");
  const firstEvent = (init) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`${url}/chat`, init);
      let heard = "refused";
      socket.onmessage = ({ data }) => socket.close(void (heard = data));
      socket.onerror = () => {};
      socket.onclose = () => resolve(heard);
    });
  assert.equal(await firstEvent(withKey("reader-key")), "reader");
  assert.equal(await firstEvent(withKey("guess")), "refused");
  assert.equal(await firstEvent({}), "refused");
});

test("a unit test gives the caller, whatever scheme the controller names", () => {
  @Authenticate(key)
  class Me extends Controller {
    @Get("/")
    show() {
      return [callerOf(this), requireCaller(this, key)];
    }
  }
  const caller = { id: "tester", team: "qa" };
  assert.deepEqual(testInstance(Me, "/me", { caller }).show(), [caller, caller]);
  assert.equal(callerOf(testInstance(Me, "/me")), undefined);
});

test("requireCaller says when it can never have a caller", async () => {
  class Unguarded extends Controller {
    @Get("/")
    show() {
      return requireCaller(this);
    }
  }

  @Authenticate(key)
  class Early extends Controller {
    caller = requireCaller(this);

    @Get("/")
    show() {}
  }
  const { problem, errors } = appOf([Unguarded, Early]);
  for (const path of ["/unguarded", "/early"]) await problem(500, path, withKey("admin-key"));
  assert.match(errors()[0], /put @Authenticate on/);
  assert.match(errors()[1], /not in a field/);
});

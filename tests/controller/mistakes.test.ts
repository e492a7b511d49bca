import { test } from "node:test";
import {
  After,
  Around,
  Base,
  Before,
  Controller,
  ForceTls,
  Get,
  param,
  Parser,
  Post,
  Rescue,
  Responder,
  Skip,
  Socket,
  t,
} from "@oribi/oribi";
import { assert } from "../assert.ts";
import { appOf, routeWith } from "../support/requests.ts";

const nothing = () => {};

/** A controller with an action `index`, and these decorators on its class and on a second method, `other`. */
function roomsWith({ onClass = nothing, onOther = nothing }) {
  @Base("/rooms")
  @onClass
  class Rooms extends Controller {
    @Get("/:id")
    index() {}

    @onOther
    other() {}
  }
  return Rooms;
}

const refuses = (decorators, message) => assert.throws(() => appOf([roomsWith(decorators)]), { message });

test("clashing routes name both methods", () => {
  for (const path of ["/:id", "/:other/", "/?:id"]) {
    refuses({ onOther: Get(path) }, /^Cannot route GET \/rooms\/:\w+ to both Rooms\.index and Rooms\.other: change/);
  }
  assert.throws(() => appOf([roomsWith({})]).app.handle("get", "/rooms/:x", nothing), /Rooms\.index and a plain route/);
});

test("controllers cannot share a name, be listed twice, or be anything else", () => {
  const Rooms = roomsWith({});
  assert.throws(() => appOf([Rooms, roomsWith({})]), /as "rooms": rename one with @Base\(path, \{ name \}\)/);
  assert.throws(() => appOf([Rooms, Rooms]), /Cannot serve Rooms twice/);
  assert.throws(() => appOf([class Plain {}]), /Cannot serve Plain: it must extend Controller/);
  assert.throws(() => appOf([undefined]), /Cannot serve undefined/);
  assert.throws(() => appOf([class extends Controller {}]), /without a name/);
  assert.throws(() => appOf(Rooms), /"controllers" as a list/);
});

test("a name in only or except must be an action", () => {
  refuses({ onOther: Before({ only: ["idnex"] }) }, /^Cannot set up Rooms\.other: .* action "idnex": correct the name/);
  refuses({ onOther: Before({ except: ["other"] }) }, /action "other"/);
  refuses({ onClass: ForceTls({ only: ["show"] }) }, /^Cannot set up Rooms: .* action "show"/);
  refuses({ onOther: Before(), onClass: Skip("other", { only: ["show"] }) }, /action "show"/);
  refuses({ onOther: Before({ only: "index" }) }, /as lists of method names/);
  refuses({ onOther: Before({ exept: ["index"] }) }, /"exept" is not an option/);
});

test("a name in only or except need be in just one of the controllers that inherit it", () => {
  class Application extends Controller {
    @Before({ except: ["health"] })
    authenticate() {}
  }
  class Status extends Application {
    @Get("/")
    health() {}
  }
  class Rooms extends Application {
    @Get("/")
    index() {}
  }
  assert.deepEqual(appOf([Status, Rooms]).app.table.routes.map(({ filters }) => filters.length), [0, 1]);
  assert.throws(() => appOf([Rooms]), /Cannot set up Application\.authenticate/);
});

test("@Skip must name a filter", () => {
  refuses({ onOther: Before(), onClass: Skip("auth") }, 'Cannot skip "auth" in Rooms: name one of its filters (other)');
});

test("a malformed path names its method and the fix", () => {
  for (const path of ["/{id}", "/*", "/:id?", "/:", "/a?b=1", "/..", "/:id.*", "/?:id.json", "/:.json"]) {
    refuses({ onOther: Post(path) }, /^Cannot set up Rooms\.other: ".+" is not a path segment: write a literal/);
  }
  refuses({ onOther: Post("/:id/:id") }, /has "id" twice/);
  refuses({ onOther: Post("/*:rest/more") }, /put the glob last/);
});

test("a malformed route spec names its method and the fix", () => {
  const mistakes = [
    [{ query: {} }, /"query" is not an option of a route: use params, body/],
    [{ params: { n: "string" } }, /the param "n" is not a schema/],
    [{ params: { n: t.String } }, /the param "n" is not a schema/],
    [{ body: { name: t.String() } }, /"body" is not a schema/],
    [{ response: [t.String()] }, /"response" is not a schema/],
    [{ status: 99 }, /the status is 99: use 200 to 599/],
    [{ maxBodyBytes: "1mb" }, /maxBodyBytes is 1mb/],
    [{ params: { body: t.String() }, body: t.String() }, /the key "body" is taken/],
    [{ params: { id: param(t.String(), { header: "X-Id" }) } }, /the key "id" is taken by the path/],
    [{ params: { n: param(t.Integer(), { radix: 1 }) } }, /the radix of "n" is 1/],
    [{ params: { n: param(t.String(), { header: "X Key" }) } }, /"X Key" is not the name of a header/],
    [{ params: { n: param(t.String(), { headers: "X-Key" }) } }, /"headers" is not an option of the param "n"/],
    [{ params: { n: t.Integer({ minimum: 1, default: 0 }) } }, /the default of "n" .*: give an integer \(at least 1\)/],
    [{ body: t.Object({ n: t.Ref("Room") }) }, /no schema has the \$id "Room"/],
    [{ body: t.Object({ n: t.Promise(t.String()) }) }, /a request cannot carry a t\.Promise/],
    [{ body: t.Unsafe({ type: "string" }) }, /t\.Unsafe can be checked only with an enum/],
  ];
  for (const [spec, fix] of mistakes) {
    refuses({ onOther: Post("/:id", spec) }, new RegExp(`^Cannot set up Rooms\\.other: ${fix.source}`));
  }
  refuses({ onOther: Get("/", { body: t.String() }) }, /a GET request has no body/);
  refuses({ onOther: Before({ params: { file: t.File() } }) }, /other cannot take the file "file"/);
  refuses({ onOther: Rescue(Error, {}) }, /the status of @Rescue on other is undefined/);
});

test("a route must be a public instance method with a name of its own", () => {
  assert.throws(() => {
    return class extends Controller {
      @Get("/")
      static index() {}
    };
  }, /Cannot decorate "index": make it a public instance method/);
  class Logins extends Controller {
    @Get("/")
    override session() {}
  }
  assert.throws(() => appOf([Logins]), /Logins\.session: every controller already has "session": rename/);
});

test("legacy decorators are named as the cause", () => {
  class Rooms extends Controller {}
  assert.throws(() => Get("/")(Rooms.prototype, "index", {}), /Rooms\.index: .* remove "experimentalDecorators"/);
  assert.throws(() => Base("/")(Rooms), /Cannot decorate Rooms: .* remove "experimentalDecorators"/);
});

test("a bad setting names itself and the fix", () => {
  const secrets = ["s".repeat(32)];
  const mistakes = [
    [{ trustproxy: 1 }, /"trustproxy" is not an option of createApp/],
    [{ limits: { body: 1 } }, /Cannot set the limit "body": use bodyBytes/],
    [{ limits: { fields: 0 } }, /limit "fields": give a number above 0/],
    [{ limits: { fields: "5" } }, /limit "fields"/],
    [{ trustProxy: true }, /give the number of proxies or a list/],
    [{ trustProxy: -1 }, /give the number of proxies or a list/],
    [{ trustProxy: ["proxy.test"] }, /Cannot use "proxy.test" in trustProxy/],
    [{ trustProxy: ["10/8"] }, /Cannot use "10\/8" in trustProxy/],
    [{ publicUrl: "example.com" }, /in publicUrl: give a URL/],
    [{ allowedOrigins: ["localhost:3000"] }, /in allowedOrigins: give a URL/],
    ...[undefined, [], ["short"], [undefined], secrets[0]].map((
      secrets,
    ) => [{ session: { secrets } }, /32 characters/]),
    [{ session: { secrets, maxAge: 0.5 } }, /whole number of seconds/],
    [{ session: { secrets, cookieName: "a b" } }, /the session's cookie settings/],
    [{ session: { secrets, name: "id" } }, /"name" is not an option of the session/],
  ];
  for (const [options, message] of mistakes) assert.throws(() => routeWith({}, options), message);
});

test("a decorator without its parentheses is refused, and does not leave a route unguarded", () => {
  const without = (name) => new RegExp(`^Cannot decorate "\\w+": write @${name}\\(…\\) with parentheses$`);
  for (const [name, onOther] of Object.entries({ Before, Around, After, Rescue, Get, Post, Socket })) {
    refuses({ onOther }, without(name));
  }
  for (const [name, onClass] of Object.entries({ Base, Skip, ForceTls, Responder, Parser })) {
    refuses({ onClass }, without(name));
  }
});

test("habits from other frameworks are named at start-up", () => {
  refuses({ onOther: Get() }, /^Cannot set up Rooms\.other: give a path, such as "\/"$/);
  refuses({ onOther: Get("/", { params: t.Object({ q: t.String() }) }) }, /plain object of schemas, without t\.Object/);
  const uncalled = t.Object({ q: t.String });
  for (const spec of [{ body: uncalled }, { response: uncalled }, { params: { filter: uncalled } }]) {
    refuses(
      { onOther: Post("/", spec) },
      /^Cannot set up Rooms\.other: a part of "\w+" is not a valid schema: call each/,
    );
  }
  const draft4 = t.Object({ size: t.Number({ minimum: 0, exclusiveMinimum: true }) });
  refuses({ onOther: Post("/", { body: draft4 }) }, /"body" is not a valid schema: .* check its options$/);
  const Rooms = roomsWith({});
  assert.throws(() => appOf([new Rooms()]), /an instance of Rooms: list the class itself/);
  assert.throws(() => appOf([Rooms]).app.handle("/x", nothing), /give a verb, a path and a handler/);
});

import { test } from "node:test";
import { Controller, HttpError, reply, Rescue, t } from "@oribi/oribi";
import { apiKey, Authenticate } from "@oribi/oribi/auth";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { assert } from "../assert.ts";
import { OBJECT, oneRoute } from "./one-route.ts";
import { JSON_TYPE } from "./support.ts";

const PROBLEM = "application/problem+json";

class Missing extends Error {}
class NoSuchRoom extends Missing {}
class Clash extends Error {}
class Locked extends HttpError {
  constructor(id: number) {
    super(423, `Room ${id} is locked`);
  }
}

abstract class Application extends Controller {
  @Rescue(Missing, { status: 404 })
  missing() {
    return {};
  }
  @Rescue(Clash, { status: 409 })
  clash() {
    return {};
  }
}

const rescuing = { parent: Application, methods: { missing: { returns: [OBJECT] }, clash: { returns: [OBJECT] } } };

/** The media types of each error that an operation lists. */
async function errorsOf(route) {
  const errors = Object.entries((await route.operation()).responses).filter(([status]) => !(+status < 400));
  return Object.fromEntries(errors.map(([status, { content }]) => [status, Object.keys(content).join(" ")]));
}

test("errors chooses what is listed beside the built-in errors", async () => {
  const cases = [
    [{}, { 404: JSON_TYPE, 409: JSON_TYPE }],
    [{ errors: [] }, {}],
    [{ errors: [NoSuchRoom, 410] }, { 404: JSON_TYPE, 410: PROBLEM }],
    [{ errors: [409] }, { 409: `${JSON_TYPE} ${PROBLEM}` }],
    [{ errors: [Locked], params: { n: t.Integer() } }, { 400: PROBLEM, 422: PROBLEM, 423: PROBLEM }],
  ];
  for (const [spec, listed] of cases) {
    assert.deepEqual(await errorsOf(oneRoute(spec, () => ({}), rescuing)), { ...listed, default: PROBLEM });
  }
});

test("an entry of errors that no status can be told from is a set-up error", () => {
  const cases = [
    [Clash, /Things\.run: cannot list Clash in "errors": no @Rescue answers it/],
    [HttpError, /list its status instead/],
    [undefined, /circular import/],
    [200, /400 to 599/],
    ["404", /cannot list "404"/],
  ];
  for (const [entry, message] of cases) assert.throws(() => oneRoute({ errors: [entry] }, () => {}), message);
});

test("a strict app in development warns once of each error that it sends and does not list", async () => {
  const errors = [new NoSuchRoom(), new Locked(1), new Clash(), new Clash(), new HttpError(410), new HttpError(410)];
  const warningsOf = async (options) => {
    const spec = { params: { n: t.Integer() }, errors: [NoSuchRoom, Locked] };
    const route = oneRoute(spec, ({ n }) => Promise.reject(errors[n]), { ...rescuing, ...options });
    const statuses = [];
    for (const n of [...errors.keys(), "x"]) statuses.push((await route.send(`/?n=${n}`, { method: "POST" })).status);
    assert.deepEqual(statuses, [404, 423, 409, 409, 410, 410, 400]);
    return route.logged.flat();
  };
  assert.deepEqual(await warningsOf({ development: true }), [
    `Things.run answered 409, which its operation does not list: add Clash to the route's "errors"`,
    `Things.run answered 410, which its operation does not list: add 410 to the route's "errors"`,
  ]);
  assert.deepEqual(await warningsOf({}), []);
  assert.deepEqual(await warningsOf({ development: true, strict: false }), []);

  const tool = oneRoute({}, () => Promise.reject(new HttpError(410)), { development: true });
  assert.equal((await tool.callTool()).status, 410);
  assert.match(tool.logged.flat().join(), /add 410/);
});

const guards = () => [
  Authenticate(apiKey({ header: "X-API-Key", verify: (key) => key === "key" ? { id: "a" } : undefined })),
  RateLimit({ limit: 1, per: 60_000 }),
];

test("the refusals of guards are listed once each, with the headers that they send", async () => {
  const route = oneRoute({ errors: [], timeout: 60_000 }, () => ({}), { decorators: guards(), development: true });
  assert.deepEqual(await errorsOf(route), { 401: PROBLEM, 429: PROBLEM, 503: PROBLEM, default: PROBLEM });
  const { responses } = await route.operation();
  assert.ok(!responses[401].description.includes("\n"));
  const withKey = () => route.post(undefined, undefined, { "x-api-key": "key" });
  const answers = [await route.post(), await withKey(), await withKey()];
  assert.deepEqual(answers.map(({ status }) => status), [401, 200, 429]);
  for (const [{ status, headers }, name] of [[answers[0], "WWW-Authenticate"], [answers[2], "Retry-After"]]) {
    assert.ok(name in responses[status].headers && headers.has(name), name);
  }
  assert.deepEqual(route.logged, []);
});

test("a handler that reshapes built-in errors and refusals is listed for them, whatever errors says", async () => {
  abstract class Flat extends Controller {
    @Rescue(HttpError, { status: 400 })
    refused() {
      return {};
    }
  }
  const methods = { refused: { returns: [OBJECT] } };
  const flat = oneRoute({ errors: [] }, () => ({}), { parent: Flat, methods, decorators: guards() });
  assert.deepEqual(await errorsOf(flat), { 400: JSON_TYPE, default: PROBLEM });
  assert.equal((await flat.post()).status, 400);

  abstract class Kept extends Controller {
    @Rescue(HttpError, { status: 400 })
    refused(error: HttpError) {
      return reply(error.status, {});
    }
  }
  const anyStatus = { refused: { returns: [{ ...OBJECT, anyStatus: true }] } };
  const kept = oneRoute({ errors: [409] }, () => ({}), { parent: Kept, methods: anyStatus, decorators: guards() });
  const listed = { 401: JSON_TYPE, 409: JSON_TYPE, 429: JSON_TYPE, default: `${JSON_TYPE} ${PROBLEM}` };
  assert.deepEqual(await errorsOf(kept), listed);
  const { status, headers } = await kept.post();
  assert.deepEqual([status, headers.has("www-authenticate")], [401, true]);
  assert.deepEqual(Object.keys((await kept.operation()).responses[401].headers), ["WWW-Authenticate"]);
});

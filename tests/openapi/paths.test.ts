import { test } from "node:test";
import { Base, Before, Controller, Get, Options, param, Post, Socket, t } from "@oribi/oribi";
import { generateOpenApi } from "@oribi/oribi/openapi";
import { assert } from "../assert.ts";
import { appOf, documentsOf, idsOf, paramsOf } from "./support.ts";

const INTEGER = { type: "integer", minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };

test("optional segments and globs give one path for each form", async () => {
  @Base("/files")
  class Files extends Controller {
    @Get("/by/?:year/?:month", { params: { year: t.Optional(t.Integer()) } })
    byDate() {}
    @Get("/raw/*:rest")
    raw() {}
  }
  const { v31 } = await documentsOf(appOf([Files]));
  assert.deepEqual(idsOf(v31), {
    "get /files/by/{year}/{month}": "files_by_date",
    "get /files/by/{year}": "files_by_date_without_month",
    "get /files/by": "files_by_date_without_year",
    "get /files/raw/{rest}": "files_raw",
    "get /files/raw": "files_raw_without_rest",
  });
  assert.deepEqual(paramsOf(v31.paths["/files/by/{year}"].get), {
    year: { in: "path", required: true, schema: INTEGER },
  });
});

test("a path that two routes reach is documented as the one that answers it", async () => {
  @Base("/")
  class Site extends Controller {
    @Get("/a/*:rest")
    glob() {
      return "site_glob";
    }
    @Get("/a")
    index() {
      return "site_index";
    }
    @Get("/b/*:rest")
    wide() {
      return "site_wide_without_rest";
    }
    @Get("/b/:one/*:rest")
    narrow() {
      return "site_narrow_without_rest";
    }
    @Get("/c/*:rest")
    shadowed() {}
  }
  const app = appOf([Site]);
  app.handle("GET", "/c", () => new Response("plain"));
  const ids = idsOf((await documentsOf(app)).v31);
  for (const path of ["/a", "/a/{rest}", "/b", "/b/{one}"]) {
    const response = await app.fetch(new Request(`http://localhost${path.replace(/{.*}/, "x")}`));
    assert.equal(ids[`get ${path}`], await response.json());
  }
  assert.equal(ids["get /c"], undefined);
});

test("ids are unique, equal paths share their params' names, and OPTIONS and plain routes are left out", async () => {
  @Base("/rooms")
  class Rooms extends Controller {
    @Post("/search")
    @Get("/search")
    @Get("/find")
    search() {}
    @Get("/:id")
    show() {}
    @Post("/:room_id")
    book() {}
    @Options("/")
    preflight() {}
    @Socket("/:id/live")
    live() {}
  }
  const app = appOf([Rooms]);
  app.handle("GET", "/health", () => new Response());
  const { v31 } = await documentsOf(app);
  assert.deepEqual(idsOf(v31), {
    "post /rooms/search": "rooms_search_post",
    "get /rooms/search": "rooms_search",
    "get /rooms/find": "rooms_search_2",
    "get /rooms/{id}": "rooms_show",
    "post /rooms/{id}": "rooms_book",
    "get /rooms/{id}/live": "rooms_live",
  });
  assert.deepEqual(Object.keys(v31.paths["/rooms/{id}/live"].get.responses), ["101", "400", "426", "default"]);
});

test("params carry their wire names, places, comments and typed examples, those of filters included", async () => {
  const params = {
    tags: t.Array(t.Integer(), { examples: ["1,2"] }),
    limit: t.Integer({ default: 20, description: "Page size", examples: ["5", 10] }),
    name: param(t.Optional(t.String()), { name: "filter[name]" }),
    colour: param(t.Integer({ default: 255 }), { radix: 16 }),
    serial: t.Optional(t.BigInt({ examples: [9007199254740993n] })),
    since: t.Optional(t.Date()),
    where: t.Optional(t.Object({ floor: t.Integer() })),
  };
  @Base("/rooms")
  class Rooms extends Controller {
    @Before({ params: { tenant: param(t.String(), { header: "X-Tenant" }) } })
    scope() {}
    @Get("/", { params })
    index() {}
  }
  const methods = { index: { params: { name: "Part of the name" } }, scope: { params: { tenant: "Whose rooms" } } };
  const { v31 } = await documentsOf(appOf([Rooms], { rooms: { methods } }));
  const found = paramsOf(v31.paths["/rooms"].get);
  assert.deepEqual(found.tags, {
    in: "query",
    required: true,
    schema: { type: "array", items: INTEGER },
    explode: true,
    example: [1, 2],
  });
  assert.deepEqual(found.limit, {
    in: "query",
    description: "Page size",
    schema: { ...INTEGER, default: 20 },
    examples: { example1: { value: 5 }, example2: { value: 10 } },
  });
  assert.deepEqual(found["filter[name]"], { in: "query", description: "Part of the name", schema: { type: "string" } });
  assert.deepEqual(found.colour.schema, { type: "string", default: "ff" });
  assert.deepEqual(found.serial.schema, { type: "string", pattern: "^-?[0-9]+$" });
  assert.equal(found.serial.example, "9007199254740993");
  assert.deepEqual(found.since.schema, { type: "string", format: "date-time" });
  assert.deepEqual(Object.keys(found.where.content), ["application/json"]);
  assert.deepEqual(found["X-Tenant"], {
    in: "header",
    description: "Whose rooms",
    required: true,
    schema: { type: "string" },
  });
});

test("a list of objects is documented as the app reads it, with each item as JSON", async () => {
  const Sort = t.Object({ by: t.String(), up: t.Boolean() });
  const order = [{ by: "name", up: true }, { by: "seats", up: false }];
  @Base("/rooms")
  class Rooms extends Controller {
    @Get("/", { params: { sort: t.Array(Sort, { examples: [order], default: [] }) } })
    index({ sort }: { sort: object[] }) {
      return sort;
    }
  }
  const app = appOf([Rooms]);
  const { v31, v30 } = await documentsOf(app);
  const { schema, example } = paramsOf(v31.paths["/rooms"].get).sort;
  assert.deepEqual([schema.items.type, schema.items.contentSchema.required], ["string", ["by", "up"]]);
  assert.deepEqual(paramsOf(v30.paths["/rooms"].get).sort.schema.items, { type: "string" });
  const response = await app.fetch(new Request(`http://localhost/rooms?sort=${example.map(encodeURIComponent)}`));
  assert.deepEqual(await response.json(), order);
});

test("comments become tags, summaries and descriptions", async () => {
  @Base("/rooms")
  class Rooms extends Controller {
    @Get("/")
    index() {}
  }
  const methods = { index: { doc: "Lists rooms.\n\nAll of them.", deprecated: "Use search" } };
  const app = appOf([Rooms], { rooms: { doc: "Meeting rooms.", methods } }, {}, { publicUrl: "https://a.test/api/" });
  const license = { name: "MIT", identifier: "MIT" };
  const { v31, v30 } = await documentsOf(app, { title: "Rooms", summary: "Short", license });
  const { summary, description, deprecated, tags } = v31.paths["/rooms"].get;
  assert.deepEqual([summary, deprecated, tags], ["Lists rooms.", true, ["rooms"]]);
  assert.equal(description, "All of them.\n\nDeprecated: Use search");
  assert.deepEqual(v31.tags, [{ name: "rooms", description: "Meeting rooms." }]);
  assert.deepEqual(v31.servers, [{ url: "https://a.test/api" }]);
  assert.deepEqual(v31.info, { title: "Rooms", version: "1.2.3", summary: "Short", license });
  assert.deepEqual(v30.info, { title: "Rooms", version: "1.2.3", license: { name: "MIT" } });
});

test("security comes from the credentials that an operation reads, or from the options", async () => {
  @Base("/rooms")
  class Rooms extends Controller {
    @Before({ only: ["create"], params: { key: param(t.Optional(t.String()), { header: "x-api-key" }) } })
    authenticate() {}
    @Get("/", { meta: { scopes: ["read"] } })
    index() {}
    @Post("/")
    create() {}
  }
  const app = appOf([Rooms]);
  const securitySchemes = {
    key: { type: "apiKey", in: "header", name: "X-API-Key" },
    token: { type: "openIdConnect", openIdConnectUrl: "https://a.test/openid" },
  } as const;

  const inferred = (await documentsOf(app, { securitySchemes })).v31;
  assert.deepEqual(inferred.components.securitySchemes, securitySchemes);
  const { get, post } = inferred.paths["/rooms"];
  assert.deepEqual([get.security, post.security, post.parameters], [undefined, [{ key: [] }], undefined]);
  assert.deepEqual([401 in get.responses, 401 in post.responses], [false, true]);

  const scoped = await documentsOf(app, {
    securitySchemes,
    security: ({ meta }) => meta.scopes ? [{ token: meta.scopes as string[] }] : undefined,
  });
  assert.deepEqual(scoped.v31.paths["/rooms"].get.security, [{ token: ["read"] }]);
  assert.deepEqual(scoped.v31.paths["/rooms"].post.security, [{ key: [] }]);

  const global = (await documentsOf(app, { securitySchemes, security: [{ key: [] }] })).v31;
  assert.deepEqual([global.security, global.paths["/rooms"].get.security], [[{ key: [] }], undefined]);

  await assert.rejects(generateOpenApi(app, { security: [{ nope: [] }] }), /scheme "nope" is not in/);
  await assert.rejects(generateOpenApi(app, { security: () => [{ nope: [] }] }), /GET \/rooms.*"nope"/);
  await assert.rejects(generateOpenApi(app, { openapi: "2.0" as never }), /must be "3.1.0" or "3.0.3"/);
});

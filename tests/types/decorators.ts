// Compiled by types.test.ts, and never run. Each `@ts-expect-error` is a mistake that must not compile.
import {
  After,
  type Args,
  Around,
  Base,
  Before,
  Controller,
  Get,
  HttpError,
  InvalidParamError,
  param,
  Parser,
  Post,
  type Reply,
  reply,
  Rescue,
  Responder,
  type ServerSocket,
  Socket,
  type Static,
  t,
  yamlParser,
  yamlResponder,
} from "@oribi/oribi";

type Same<One, Other> = (<Probe>() => Probe extends One ? 1 : 2) extends <Probe>() => Probe extends Other ? 1 : 2 ? true
  : false;

const Room = t.Object({ id: t.Integer(), name: t.String() });
type Room = Static<typeof Room>;
declare const room: Room;

const paged = { params: { limit: t.Integer({ default: 20 }), after: t.Optional(t.String()) } };
const varied = {
  params: {
    at: t.Nullable(t.Date()),
    file: t.File(),
    key: param(t.Optional(t.String()), { header: "X-Key" }),
    url: t.Transform(t.String()).Decode((text) => new URL(text)).Encode(String),
  },
  body: t.Optional(t.Array(t.BigInt())),
};

export const inferred: [
  Same<Args<typeof paged>, { limit: number; after?: string }>,
  Same<Args<typeof varied>, { at: Date | null; file: File; url: URL; key?: string; body?: bigint[] }>,
] = [true, true];

// @ts-expect-error: convert gives another type than the schema's
param(t.Integer(), { convert: (text) => text });

@Base("/sites/:site")
@Responder("application/yaml", yamlResponder)
@Responder("text/csv", (rows) => String(rows), { default: true })
@Parser("application/yaml", yamlParser)
@Parser("image/png", (bytes) => bytes.byteLength, { binary: true })
export class Routes extends Controller {
  @Get("/", paged)
  all(_args: Args<typeof paged>) {}

  @Get("/", paged)
  some(_args: { limit: number }) {}

  @Get("/", paged)
  none() {}

  @Get("/:id/?:part/*:rest")
  segments(_args: { id: string; part?: string; rest?: string }) {}

  @Get("/@:user/:from-:to/:name.:ext/:id:cancel/rooms:search")
  inner(_args: { user: string; from: string; to: string; name: string; ext: string; id: string }) {}

  // @ts-expect-error: a colon after a word starts no param
  @Get("/rooms:search")
  literal(_args: { search: string }) {}

  @Get("/:id", { params: { id: t.Integer(), site: t.Integer() } })
  @Post("/", { params: { id: t.Integer(), site: t.Integer() } })
  several(_args: { id: number; site: number }) {}

  @Get("/:room_id", { params: { id: param(t.Integer(), { name: "room_id" }) } })
  renamed(_args: { id: number }) {}

  @Post("/", { body: Room, meta: { scopes: ["write"] } })
  body(_args: { body: Room }) {}

  // @ts-expect-error: an undeclared argument
  @Get("/", paged)
  undeclared(_args: { limit: number; page: number }) {}

  // @ts-expect-error: an undeclared argument that is optional
  @Get("/", paged)
  undeclaredOptional(_args: { limit: number; page?: number }) {}

  // @ts-expect-error: an argument where there is no spec
  @Get("/")
  withoutSpec(_args: { page?: number }) {}

  // @ts-expect-error: another type
  @Get("/", paged)
  otherType(_args: { limit: string }) {}

  // @ts-expect-error: optional, but taken as required
  @Get("/", paged)
  notOptional(_args: { after: string }) {}

  // @ts-expect-error: nullable, but taken as present
  @Post("/", varied)
  notNullable(_args: { at: Date }) {}

  // @ts-expect-error: a segment without a schema is a string
  @Get("/:id")
  segmentType(_args: { id: number }) {}

  // @ts-expect-error: an optional segment
  @Get("/?:id")
  optionalSegment(_args: { id: string }) {}

  // @ts-expect-error: a glob may be absent
  @Get("/*:rest")
  glob(_args: { rest: string }) {}

  // @ts-expect-error: a base param must be listed in params
  @Get("/")
  base(_args: { site: string }) {}

  // @ts-expect-error: the body is not declared
  @Post("/")
  noBody(_args: { body: Room }) {}

  // @ts-expect-error: the body lacks a property
  @Post("/", { body: Room })
  otherBody(_args: { body: Room & { owner: string } }) {}

  // @ts-expect-error: a second argument
  @Get("/")
  second(_args: object, _other: string) {}

  // @ts-expect-error: not a schema
  @Get("/", { params: { id: Number } })
  notASchema() {}

  // @ts-expect-error: a misspelt option
  @Get("/", { ...paged, staus: 201 })
  misspelt() {}

  // @ts-expect-error: a field
  @Get("/")
  field = () => {};

  @Socket("/:id", paged)
  live(_args: { id: string; limit: number }, _socket: ServerSocket) {}

  // @ts-expect-error: the second argument is the socket
  @Socket("/")
  notASocket(_args: object, _socket: string) {}
}

export class Results extends Controller {
  @Get("/", { response: Room })
  wider() {
    return { ...room, hash: "secret" };
  }

  @Get("/", { response: Room })
  async mixed(): Promise<Room | Reply<201, Room> | Reply<202, { job: string }> | Reply<304> | Response> {
    return await reply(202, { job: "a" });
  }

  // @ts-expect-error: the result lacks a property
  @Get("/", { response: Room })
  lacking() {
    return Promise.resolve({ id: 1 });
  }

  // @ts-expect-error: a 201 is described by the schema too
  @Post("/", { response: Room })
  created() {
    return reply(201, { id: 1 });
  }
}

export const replied: Same<ReturnType<typeof reply<202, Room>>, Reply<202, Room>> = true;
// @ts-expect-error: a plain object is not a reply
export const forged: Reply<202, Room> = { status: 202, value: room };

export class Filters extends Controller {
  @Before({ only: ["index"], ...paged })
  async refuses({ limit }: { limit: number }) {
    if (await limit) return new Response();
  }

  // @ts-expect-error: false does not stop a request
  @Before()
  boolean() {
    return false;
  }

  // @ts-expect-error: nor does a promise of it
  @Before()
  async promised() {
    return await false;
  }

  // @ts-expect-error: an undeclared argument
  @After()
  undeclared(_args: { key?: string }) {}

  // @ts-expect-error: a misspelt option
  @Before({ ...paged, exept: ["index"] })
  misspelt() {}

  @Around(paged)
  async wraps(_args: { limit: number }, next: () => Promise<void>) {
    await next();
  }

  // @ts-expect-error: next is the second argument
  @Around()
  async swapped(next: () => Promise<void>) {
    await next();
  }

  @Rescue(InvalidParamError, { status: 422, ...paged })
  invalid(error: InvalidParamError, { limit }: { limit: number }) {
    return error.issues.slice(0, limit);
  }

  // @ts-expect-error: the handler takes a narrower error
  @Rescue(HttpError, { status: 400 })
  narrower(_error: InvalidParamError) {}

  // @ts-expect-error: an undeclared argument
  @Rescue(HttpError, { status: 400 })
  undeclaredInHandler(_error: HttpError, _args: { language?: string }) {}

  // @ts-expect-error: the status is missing
  @Rescue(HttpError, {})
  withoutStatus() {}
}

// Compiled by types.test.ts, and never run. Each `@ts-expect-error` is a mistake that must not compile.
import { type App, type Args, Before, Controller, Get, param, Post, t, type TSchema } from "@oribi/oribi";
import { mcpCall, Prompt } from "@oribi/oribi/mcp";
import { testClient } from "@oribi/oribi/testing";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import Type from "typebox";
import * as v from "valibot";
import { z } from "zod";

type Same<One, Other> = (<Probe>() => Probe extends One ? 1 : 2) extends <Probe>() => Probe extends Other ? 1 : 2 ? true
  : false;

const Room = z.object({ name: z.string(), seats: z.int().default(2) });
const zod = {
  params: { n: z.string().transform(Number), q: param(z.string().optional(), { name: "query" }), own: t.Date() },
  body: Room,
};
const valibot = {
  params: { n: toStandardJsonSchema(v.optional(v.number(), 1)), q: toStandardJsonSchema(v.optional(v.string())) },
};
const arktype = {
  params: { n: type("string.numeric.parse"), q: type("string").optional(), d: type("number").default(1) },
};
const typebox = { params: { n: Type.Decode(Type.String(), Number), q: Type.Optional(Type.String()) } };
const plain = { body: { type: "object", properties: { n: { type: "integer" } }, required: ["n"] } } as const;

export const inferred: [
  Same<Args<typeof zod>, { n: number; own: Date; q?: string; body: { name: string; seats: number } }>,
  Same<Args<typeof valibot>, { n: number; q?: string }>,
  Same<Args<typeof arktype>, { n: number; d: number; q?: string }>,
  Same<Args<typeof typebox>, { n: number; q?: string }>,
  Same<Args<typeof plain>["body"]["n"], number>,
] = [true, true, true, true, true];

// @ts-expect-error: convert gives another type than the schema takes
param(z.int(), { convert: (text) => text });

export const inHeader = <Schema extends TSchema>(schema: Schema): Schema => param(schema, { header: "X-Key" });

export class Rooms extends Controller {
  @Post("/", { ...zod, response: Room })
  create({ body }: Args<typeof zod>) {
    return body;
  }

  @Before(valibot)
  filter(_args: { n: number; q?: string }) {}

  @Prompt(arktype)
  prompt({ n }: { n: number }) {
    return String(n);
  }

  @Get("/", { params: { sort: { enum: ["up", "down"] } } })
  inline(_args: { sort: "up" | "down" }) {}

  // @ts-expect-error: the argument has the type from after the transform
  @Post("/", zod)
  input(_args: { n: string }) {}

  // @ts-expect-error: another type than the JSON Schema's
  @Get("/", { params: { n: { type: "integer" } } })
  otherType(_args: { n: string }) {}

  // @ts-expect-error: the result lacks a property
  @Get("/", { response: Room })
  lacking() {
    return { seats: 1 };
  }

  // @ts-expect-error: not a schema
  @Post("/", { body: { name: t.String() } })
  bare() {}

  async asks() {
    const answer = await mcpCall(this)!.ask("room", "Which room?", Room);
    const same: Same<typeof answer, { name: string; seats: number } | undefined> = true;
    return same;
  }
}

export abstract class Listing<Item extends z.infer<typeof Room>> extends Controller {
  abstract first(): Item;

  @Get("/:id", { response: Room })
  show(_args: { id: string }): Item {
    return this.first();
  }
}

export async function calls(app: App): Promise<number> {
  const rooms = testClient(app).of(Rooms);
  // @ts-expect-error: a name is a string
  await rooms.create({ body: { name: 1 } });
  return (await rooms.create({ body: { name: "Loft" } })).seats;
}

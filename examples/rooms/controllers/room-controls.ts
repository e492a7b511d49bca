import { type Args, Base, Before, contextKey, Get, HttpError, Put, t } from "@oribi/oribi";
import { Public } from "@oribi/oribi/auth";
import { Instructions, Mcp } from "@oribi/oribi/mcp";
import { Value } from "@sinclair/typebox/value";
import { ABILITIES } from "../abilities.ts";
import { NotFound } from "../errors.ts";
import { type Equipment, type Room, RoomId } from "../models.ts";
import { Application } from "./application.ts";

const room = contextKey<Room>("room");
const lookUp = {
  params: { names: t.Array(t.String(), { description: "Names from `abilities`", examples: [["lights", "display"]] }) },
};
const command = {
  params: { name: t.String({ description: "A name from `abilities`", examples: ["lights"] }) },
  body: t.Record(t.String(), t.Unknown(), {
    description: "What the ability's schema asks for",
    examples: [{ level: 60 }],
  }),
};

/** Something that a room can be told to do. */
interface Ability {
  /** What `schemas` and `run` call it. */
  name: string;
  /** What it does. */
  summary: string;
  /** What it was last told, or null. */
  setting: unknown;
}

// A room's equipment changes while the app runs, and clients keep a tool list for long. So the three tools stay the
// same: one lists the abilities, one gives their schemas and one runs them.

/** The equipment of one room. */
@Base("/:room_id")
@Mcp({ endpoint: true })
export class RoomControls extends Application {
  @Before({ params: { room_id: RoomId } })
  findRoom({ room_id }: { room_id: number }): void {
    room.set(this, this.services.rooms.find(room_id));
  }

  @Instructions()
  @Public()
  instructions(): string {
    return `You control the room ${JSON.stringify(room.require(this).name)}. ` +
      "Call abilities to see what it can do now, schemas for the arguments of those that you need, and then run.";
  }

  /** Lists what the room can do now. */
  @Get("/abilities")
  @Public()
  abilities(): Ability[] {
    return room.require(this).equipment.map((name) => this.describe(name));
  }

  /** Gives the JSON Schema of the body that each ability takes. */
  @Get("/abilities/schemas", lookUp)
  @Public()
  schemas({ names }: Args<typeof lookUp>): Record<string, object> {
    return Object.fromEntries(names.map((name) => [name, ABILITIES[this.equipment(name)].schema]));
  }

  /** Runs one ability. */
  @Put("/abilities/:name", command)
  run({ name, body }: Args<typeof command>): Ability {
    const equipment = this.equipment(name);
    const { schema } = ABILITIES[equipment];
    const fault = Value.Errors(schema, body).First();
    if (fault) throw new HttpError(400, `"${fault.path.slice(1)}" in the body: ${fault.message}`);
    this.services.rooms.set(room.require(this).id, equipment, Value.Clean(schema, body));
    return this.describe(equipment);
  }

  private equipment(name: string): Equipment {
    const { equipment } = room.require(this);
    const found = equipment.find((it) => it === name);
    if (found) return found;
    throw new NotFound(`The room has no "${name}". It has: ${equipment.join(", ") || "nothing"}`);
  }

  private describe(name: Equipment): Ability {
    return {
      name,
      summary: ABILITIES[name].summary,
      setting: this.services.rooms.setting(room.require(this).id, name),
    };
  }
}

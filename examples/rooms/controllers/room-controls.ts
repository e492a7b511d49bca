import { type Args, Base, Before, Get, HttpError, Put, Skip, t } from "@oribi/oribi";
import { Instructions, Mcp } from "@oribi/oribi/mcp";
import { Value } from "@sinclair/typebox/value";
import { ABILITIES } from "../abilities.ts";
import { NotFound } from "../errors.ts";
import { type Equipment, type Room, RoomId } from "../models.ts";
import { Application } from "./application.ts";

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
@Base("/rooms/:room_id")
@Skip("authenticate", { except: ["run"] })
@Mcp({ endpoint: true })
export class RoomControls extends Application {
  room!: Room;

  @Before({ params: { room_id: RoomId } })
  findRoom({ room_id }: { room_id: number }): void {
    this.room = this.services.rooms.find(room_id);
  }

  @Instructions()
  instructions(): string {
    return `You control the room ${JSON.stringify(this.room.name)}. ` +
      "Call abilities to see what it can do now, schemas for the arguments of those that you need, and then run.";
  }

  /** Lists what the room can do now. */
  @Get("/abilities")
  abilities(): Ability[] {
    return this.room.equipment.map((name) => this.describe(name));
  }

  /** Gives the JSON Schema of the body that each ability takes. */
  @Get("/abilities/schemas", lookUp)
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
    this.services.rooms.set(this.room.id, equipment, Value.Clean(schema, body));
    return this.describe(equipment);
  }

  private equipment(name: string): Equipment {
    const found = this.room.equipment.find((equipment) => equipment === name);
    if (found) return found;
    throw new NotFound(`The room has no "${name}". It has: ${this.room.equipment.join(", ") || "nothing"}`);
  }

  private describe(name: Equipment): Ability {
    return { name, summary: ABILITIES[name].summary, setting: this.services.rooms.setting(this.room.id, name) };
  }
}

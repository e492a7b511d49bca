import { Base, Controller, createApp, Post, t } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";

const Room = t.Object({ name: t.String({ minLength: 1 }), host: t.String({ format: "ipv4" }), key: t.Uint8Array() });

@Base("/rooms")
class Rooms extends Controller {
  @Post("/:id", { params: { id: t.Integer() }, body: Room })
  update({ id, body }: { id: number; body: { name: string; host: string; key: Uint8Array } }): string[] {
    return [typeof id, body.name, body.key.join()];
  }
}

const returns = [{ kind: "value", schema: { type: "array", items: { type: "string" } } }] as const;
const description = { version: 1, controllers: { rooms: { methods: { update: { returns } } } } } as const;
const app = createApp({ name: "rooms", version: "1.0.0", controllers: [Rooms], description, strict: true });
mountMcp(app);

export default app;

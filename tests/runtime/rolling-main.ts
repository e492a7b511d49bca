import { Base, Controller, createApp, Get, Post, t } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { mountMcp } from "@oribi/oribi/mcp";
import { mountHealth } from "@oribi/oribi/middleware";

@Base("/echo")
class Echo extends Controller {
  @Get("/", { params: { id: t.Integer() } })
  show({ id }: { id: number }) {
    return { id, pid: process.pid };
  }

  @Post("/", { body: t.Object({ id: t.Integer(), wait: t.Integer() }) })
  async create({ body }: { body: { id: number; wait: number } }) {
    console.log(`ran ${body.id}`);
    await new Promise((resolve) => setTimeout(resolve, body.wait));
    return { id: body.id, pid: process.pid };
  }
}

const description = { version: 1, controllers: {} };
const app = createApp({ name: "echo", version: "1.0.0", controllers: [Echo], description, trustProxy: 1 });
mountMcp(app);
mountHealth(app, { shutdownDelay: Number(process.env.DELAY) });
await runCli(app);

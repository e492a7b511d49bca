import { Base, Controller, createApp, Get, Parser, Post, Socket, t, yamlParser } from "@oribi/oribi";
import { Mcp, memoryChanges, mountMcp } from "@oribi/oribi/mcp";
import { compression } from "@oribi/oribi/middleware";
import { serve } from "@oribi/oribi/serve";
import { port } from "./work.ts";

const Tree = t.Recursive((Self) =>
  t.Union([
    t.Null(),
    ...["a", "b"].map((kind) => t.Object({ kind: t.Literal(kind), words: t.Array(t.String()), next: Self })),
  ])
);
const sized = { params: { size: t.Integer() } };

@Base("/")
@Parser("application/yaml", yamlParser)
class Inputs extends Controller {
  @Get("/text/:size", { ...sized, contentType: "text/plain" })
  @Mcp({ resource: "app://text/{size}", subscribe: true })
  text({ size }: { size: number }): string {
    return "x".repeat(size);
  }

  @Get("/lines/:size", { ...sized, contentType: "application/octet-stream" })
  async *lines({ size }: { size: number }): AsyncGenerator<string> {
    for (let line = 0; line < size; line++) yield `${line}\n`;
  }

  @Socket("/socket")
  socket(): void {}

  @Post("/any", { body: t.Unknown() })
  any(): void {}

  @Post("/record", { body: t.Record(t.String(), t.Array(t.Integer())) })
  record(): void {}

  @Post("/list", { body: t.Object({ items: t.Array(t.String(), { maxItems: 10 }) }) })
  list(): void {}

  @Post("/tree", { body: Tree })
  tree(): void {}
}

const description = { version: 1, controllers: {}, types: {} } as const;
const app = createApp({
  name: "bench",
  version: "1.0.0",
  controllers: [Inputs],
  middleware: [compression()],
  description,
});
mountMcp(app, { toolProxy: false }).watch("app://text/{size}", memoryChanges());
await serve(app, { port });

// The app that the official MCP conformance suite is run against. Each scenario names the tools, prompts and resources
// that it expects. After editing a doc comment, write the description again:
//
//   deno run -A tests/conformance/server.ts --mcp tests/conformance/description.json

import { createApp } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { memoryChanges, mountMcp } from "@oribi/oribi/mcp";
import { mountTasks } from "@oribi/oribi/tasks";
import { Forms } from "./forms.ts";
import { Prompts } from "./prompts.ts";
import { Questions } from "./questions.ts";
import { Resources, WATCHED } from "./resources.ts";
import { Jobs } from "./tasks.ts";
import { Tools } from "./tools.ts";

const changes = memoryChanges();
const app = createApp({
  name: "conformance",
  version: "1.0.0",
  controllers: [Tools, Questions, Forms, Prompts, Resources, Jobs],
  services: { changes, note: { text: "Nothing yet" } },
  description: new URL("description.json", import.meta.url),
});

mountTasks(app);
// The suite looks for its tools in a flat list.
mountMcp(app, { toolProxy: false, sessions: true, secrets: [crypto.randomUUID()] }).watch(WATCHED, changes);
await runCli(app);

import { createApp } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import { mountMcp } from "@oribi/oribi/mcp";
import { sandbox } from "@oribi/oribi/mcp/scripts";
import { Notes } from "./support.ts";

const services = { notes: [], events: [] };
const description = { version: 1, controllers: {} };
const app = createApp({ name: "notes", version: "1.0.0", controllers: [Notes], services, description });
mountMcp(app, { scripts: sandbox({ timeout: 600_000 }) });
await runCli(app, { shutdownTimeout: 200 });

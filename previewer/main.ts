// The entry of the previewer's pages. After a change in this folder, run `deno task previewer` to bundle it.
import { indexPage } from "./index-page.ts";
import { toolPage } from "./tool-page.ts";
import type { Config } from "./types.ts";
import { VARIABLES } from "./variables.ts";

const config: Config = JSON.parse(document.getElementById("config")!.textContent);

for (const [name, value] of Object.entries(VARIABLES)) document.documentElement.style.setProperty(name, value);
document.title = `${config.item?.name ?? "MCP console"} · ${config.name}`;
document.body.append(...config.item ? toolPage(config, config.item) : indexPage(config));

import type { Window } from "./dom.ts";
import { indexPage } from "./index-page.ts";
import { toolPage } from "./tool-page.ts";
import type { Config } from "./types.ts";

declare const self: Window;

export function startPage(config: Config): void {
  self.document.title = `${config.tool ?? "Cards"} · ${config.name}`;
  self.document.body.append(...config.tool === undefined ? indexPage(config) : toolPage(config, config.tool));
}

import { cardName, cardUri, isVisibleTo, loadCatalogue } from "./catalogue.ts";
import { pageLink, toolBadges, topBar, watchCards } from "./layout.ts";
import { h, messageOf } from "./elements.ts";
import { headersEditor } from "./headers.ts";
import { resolve } from "./link.ts";
import type { Config, Tool } from "./types.ts";

export function indexPage(config: Config): HTMLElement[] {
  const list = h("div", { id: "cards", "data-state": "loading" });
  let latest = 0;
  let shown: string | undefined;

  const load = async (): Promise<void> => {
    const turn = ++latest;
    const found = await loadCatalogue(config).then(({ all }) => all()).catch(messageOf);
    if (turn !== latest || shown === JSON.stringify(found)) return;
    shown = JSON.stringify(found);
    list.dataset.state = typeof found === "string" ? "error" : "ready";
    if (typeof found === "string") list.replaceChildren(h("p", { class: "failure", role: "alert" }, found));
    else list.replaceChildren(...cardGroups(config, found));
  };
  load();
  watchCards(config, load);

  const about = `${config.name} ${config.version}, through its MCP server at ${resolve(config.mcp).pathname}`;
  return [
    topBar(config, () => {}),
    h("main", { class: "index" }, h("h1", {}, "Cards"), h("p", { class: "lead" }, about), list, headersEditor(load)),
  ];
}

function cardGroups(config: Config, tools: readonly Tool[]): HTMLElement[] {
  const group = (title: HTMLElement, members: readonly Tool[]) =>
    h("section", { class: "group" }, title, ...members.map((tool) => toolRow(config, tool)));
  const byCard = Map.groupBy(tools.filter(cardUri), (tool) => cardName(cardUri(tool)!));
  const helpers = tools.filter((tool) => !cardUri(tool) && !isVisibleTo("model", tool));
  const groups = [...byCard].map(([name, members]) => group(h("h2", { class: "file" }, name), members));
  if (groups.length === 0) {
    const advice = ["Give ", h("code", {}, "mountMcp"), " a ", h("code", {}, "uiBase"), ", and a route "];
    groups.push(
      h("p", { class: "empty" }, "No cards yet. ", ...advice, h("code", {}, `@Mcp({ ui: "card.html" })`), "."),
    );
  }
  return helpers.length > 0 ? [...groups, group(h("h2", {}, "Tools for cards"), helpers)] : groups;
}

function toolRow({ home }: Config, tool: Tool): HTMLElement {
  return pageLink(
    `${home}/tools/${encodeURIComponent(tool.name)}`,
    { class: "tool" },
    h(
      "span",
      { class: "about" },
      h("strong", {}, tool.name),
      h("span", {}, tool.description?.split("\n")[0] ?? tool.title),
    ),
    toolBadges(tool),
  );
}

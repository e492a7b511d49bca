import {
  cardName,
  cardUri,
  isVisibleTo,
  loadCatalogue,
  loadPrompts,
  loadResources,
  type Toolbox,
  writes,
} from "./catalogue.ts";
import { serverUrl } from "./client.ts";
import { h, messageOf } from "./elements.ts";
import { examplesOf, fieldsOf, queryName } from "./fields.ts";
import { headersEditor } from "./headers.ts";
import { asModelSees, pageLink, sizeOf, toolBadges, topBar, watchCards } from "./layout.ts";
import { currentQuery, linkTo, SERVER } from "./link.ts";
import type { Config, Item } from "./types.ts";

interface Contents {
  readonly path: string;
  readonly listed: readonly Item[];
  readonly toolboxes: readonly Toolbox[];
  readonly prompts: readonly Item[];
  readonly resources: readonly Item[];
}

export function indexPage(config: Config): HTMLElement[] {
  const list = h("div", { id: "cards", "data-state": "loading" });
  const lead = h("p", { class: "lead" }, `${config.name} ${config.version}`);
  const filter = h("input", { id: "filter", type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const applyFilter = (): void => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of list.querySelectorAll<HTMLElement>(".tool")) {
      row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
    }
    list.toggleAttribute("data-filtered", filter.value.trim() !== "");
  };
  filter.addEventListener("input", applyFilter);
  let latest = 0;
  let shown: string | undefined;

  const load = async (): Promise<void> => {
    const turn = ++latest;
    const found = await loadContents(config).catch(messageOf);
    if (turn !== latest || shown === JSON.stringify(found)) return;
    shown = JSON.stringify(found);
    list.dataset.state = typeof found === "string" ? "error" : "ready";
    if (typeof found !== "string") {
      lead.textContent = `${config.name} ${config.version}, through its MCP server at ${found.path}`;
    }
    const sections = typeof found === "string"
      ? [h("p", { class: "failure", role: "alert" }, found)]
      : sectionsOf(config, found);
    list.replaceChildren(...sections, ...endpointShelf(config));
    applyFilter();
  };
  load();
  watchCards(config, load);

  const main = h("main", { class: "index" }, h("h1", {}, "MCP console"), lead, filter, list, headersEditor(load));
  return [topBar(config, () => {}), main];
}

async function loadContents(config: Config): Promise<Contents> {
  const { listed, toolboxes: open } = await loadCatalogue(config);
  const [toolboxes, prompts, resources] = await Promise.all([open(), loadPrompts(config), loadResources(config)]);
  return { path: serverUrl(config).pathname, listed, toolboxes, prompts, resources };
}

/** Each tool is in one place: under its card, or else in its toolbox, or else in the server's list. */
function sectionsOf(config: Config, { listed, toolboxes, prompts, resources }: Contents): HTMLElement[] {
  const rows = (items: readonly Item[]) => items.map((item) => itemRow(config, item));
  const boxed = toolboxes.flatMap(({ tools }) => tools);
  const isIn = (tools: readonly Item[], { name }: Item) => tools.some((tool) => tool.name === name);
  const all = [...listed, ...boxed.filter((tool) => !isIn(listed, tool))];
  const isPlain = (tool: Item) => !cardUri(tool) && isVisibleTo("model", tool);

  const group = (title: HTMLElement, members: readonly Item[]) =>
    h("section", { class: "group" }, title, ...rows(members));
  const byCard = Map.groupBy(all.filter(cardUri), (tool) => cardName(cardUri(tool)!));
  const helpers = all.filter((tool) => !cardUri(tool) && !isPlain(tool));
  const advice = ["Give ", h("code", {}, "mountMcp"), " a ", h("code", {}, "uiBase"), ", and a route "];
  const toolList = JSON.stringify(listed.map(({ seen }) => JSON.parse(seen)));
  return [
    ...[...byCard].map(([name, members]) => group(h("h2", { class: "file" }, name), members)),
    helpers.length > 0 && group(h("h2", {}, "Tools for cards"), helpers),
    ...toolboxes.map(({ name, tools, seen }) =>
      shelf(`Toolbox ${name}`, asModelSees(seen), ...rows(tools.filter(isPlain)))
    ),
    shelf(
      "The tool list",
      asModelSees(toolList),
      ...rows(listed.filter((tool) => isPlain(tool) && !isIn(boxed, tool))),
    ),
    prompts.length > 0 && shelf("Prompts", ...rows(prompts)),
    resources.length > 0 && shelf("Resources", ...rows(resources)),
    byCard.size === 0 &&
    h("p", { class: "empty" }, "No cards yet. ", ...advice, h("code", {}, `@Mcp({ ui: "card.html" })`), "."),
  ].filter((section) => section !== false);
}

function shelf(title: string, ...children: HTMLElement[]): HTMLElement {
  return h("section", { class: "shelf" }, h("h2", {}, title), ...children);
}

function itemRow({ home }: Config, item: Item): HTMLElement {
  // With its examples, what only reads shows a result at the first click.
  const examples = writes(item) ? [] : examplesOf(fieldsOf(item.inputSchema));
  const summary = item.uri ?? item.description?.split("\n")[0] ?? item.title;
  return pageLink(
    `${home}/${item.kind}s/${encodeURIComponent(item.name)}`,
    Object.fromEntries(examples.map(([name, text]) => [queryName(name), text])),
    { class: "tool" },
    h("span", { class: "about" }, h("strong", {}, item.name), h("span", {}, summary)),
    h("span", { class: "hint" }, sizeOf(item.seen)),
    toolBadges(item),
  );
}

/** An endpoint's path may have params, so each has a field in which to complete it. */
function endpointShelf({ home, endpoints }: Config): HTMLElement[] {
  const rows = endpoints.map(({ name, path }) => {
    const input = h("input", { value: path.replace(/:\w+/g, "1"), "aria-label": `The path of ${name}` });
    const about = h("span", { class: "about" }, h("strong", {}, name), h("span", {}, path));
    const row = h("form", { class: "tool" }, about, input, h("button", { class: "quiet" }, "Open"));
    row.addEventListener("submit", (event) => {
      event.preventDefault();
      location.assign(linkTo(`${home}/`, { [SERVER]: input.value.trim() }));
    });
    return row;
  });
  if (currentQuery().has(SERVER)) {
    rows.push(pageLink(`${home}/`, { [SERVER]: "" }, { class: "tool" }, "Back to the main server") as HTMLFormElement);
  }
  return rows.length > 0 ? [shelf("Endpoints", ...rows)] : [];
}

// What the index and the tools' pages share.
import { isVisibleTo, writes } from "./catalogue.ts";
import { h, jsonBlock, parseJson, segmented } from "./elements.ts";
import { currentTheme, linkTo, resolve, setSetting, THEMES } from "./link.ts";
import type { Config, Tool } from "./types.ts";

export function topBar(config: Config, onTheme: () => void, ...controls: HTMLElement[]): HTMLElement {
  const applyTheme = () => document.documentElement.dataset.theme = currentTheme();
  applyTheme();
  const theme = segmented("Theme", THEMES, currentTheme(), (choice) => {
    setSetting("theme", choice);
    applyTheme();
    onTheme();
  });
  const home = pageLink(`${config.home}/`, {}, { class: "brand" }, h("span", { class: "mark" }), config.name);
  const place = h("span", { class: "place" }, config.item?.name ?? "MCP console");
  return h("header", {}, h("nav", {}, home, place), h("div", { class: "controls" }, ...controls, theme));
}

/** A link that carries the settings as they are when it is followed. */
export function pageLink(
  path: string,
  query: Record<string, string>,
  attributes: Record<string, string>,
  ...children: (HTMLElement | string)[]
): HTMLElement {
  const link = h("a", { ...attributes, href: linkTo(path, query) }, ...children);
  link.addEventListener("click", () => link.setAttribute("href", linkTo(path, query)));
  return link;
}

export function toolBadges(tool: Tool): HTMLElement {
  return h(
    "span",
    { class: "badges" },
    writes(tool) ? h("span", { class: "badge warning" }, "Writes") : h("span", { class: "badge success" }, "Read-only"),
    !isVisibleTo("model", tool) && h("span", { class: "badge info" }, "Cards only"),
    !isVisibleTo("app", tool) && h("span", { class: "badge info" }, "Model only"),
  );
}

export function sizeOf(text: string): string {
  return `${new Blob([text]).size.toLocaleString("en")} bytes`;
}

/** Folds away the text that a model is given, under its size. */
export function asModelSees(text: string): HTMLElement {
  const details = h("details", { class: "seen" }, h("summary", {}, `As a model sees it: ${sizeOf(text)}`));
  const json = parseJson(text);
  details.addEventListener("toggle", () => details.append(json ? jsonBlock(json) : h("pre", {}, text)), { once: true });
  return details;
}

/** Calls back when a card may have changed: on an edit, and on connecting, since edits before that were missed. */
export function watchCards(config: Config, onChange: () => void): void {
  let source: EventSource | undefined;
  // A browser has six connections for each host, so tabs in the background give theirs up.
  const follow = (): void => {
    source?.close();
    source = document.hidden ? undefined : new EventSource(resolve(`${config.home}/changes`));
    source?.addEventListener("message", onChange);
  };
  document.addEventListener("visibilitychange", follow);
  follow();
}

// The log of messages and the raw result.
import { button, h, jsonBlock } from "./elements.ts";
import type { ToolResult, Widget } from "./types.ts";

const MAX_ENTRIES = 500;
const SOURCE_LABELS = {
  in: "card → host",
  out: "host → card",
  server: "host → app",
  app: "app → host",
  host: "host",
  sandbox: "sandbox",
};

export interface Entry {
  /** `in` is from the card to the host and `out` the other way. */
  readonly source: keyof typeof SOURCE_LABELS;
  readonly title: string;
  readonly note?: string;
  readonly level?: "warning" | "error";
  /** Shown as JSON when the entry is opened. */
  readonly data?: unknown;
}

export interface Inspector extends Widget {
  log(entry: Entry): void;
  showResult(result: ToolResult): void;
  clearResult(): void;
  /** The problems so far stay in the log, and are no longer counted. */
  forgetProblems(): void;
}

export function createInspector(): Inspector {
  const entries = h("div", { id: "log", role: "log", "aria-label": "Messages", tabindex: 0 });
  const result = h("div", { id: "result", tabindex: 0 });
  const problems = h("span", { id: "problems", class: "badge danger", hidden: true });
  let problemCount = 0;
  const countProblems = (count: number): void => {
    problemCount = count;
    problems.hidden = count === 0;
    problems.textContent = count === 1 ? "1 problem" : `${count} problems`;
  };
  const clear = button("Clear", { class: "quiet" }, () => {
    entries.replaceChildren();
    countProblems(0);
  });

  return {
    element: h(
      "div",
      { class: "inspector" },
      h("section", {}, h("div", { class: "heading" }, h("h2", {}, "Messages"), problems, clear), entries),
      h("section", {}, h("div", { class: "heading" }, h("h2", {}, "Result")), result),
    ),
    log(entry) {
      const following = entries.scrollHeight - entries.scrollTop - entries.clientHeight < 24;
      entries.append(logRow(entry));
      if (entries.childElementCount > MAX_ENTRIES) entries.firstElementChild?.remove();
      if (following) entries.scrollTop = entries.scrollHeight;
      if (entry.level === "error") countProblems(problemCount + 1);
    },
    clearResult: () => result.replaceChildren(),
    forgetProblems: () => countProblems(0),
    showResult({ structuredContent, ...rest }) {
      result.replaceChildren(jsonBlock({ structuredContent, ...rest }));
    },
  };
}

function logRow({ source, title, note, level, data }: Entry): HTMLElement {
  const line = [
    h("time", {}, new Date().toTimeString().slice(0, 8)),
    h("span", { class: "source" }, SOURCE_LABELS[source]),
    h("span", { class: "what" }, title, note && " ", note && h("span", { class: "note" }, note)),
  ];
  const attributes = { class: "entry", "data-source": source, "data-level": level };
  if (data === undefined) return h("div", attributes, h("div", { class: "line" }, ...line));
  const row = h("details", attributes, h("summary", { class: "line" }, ...line));
  row.addEventListener("toggle", () => row.childElementCount === 1 && row.append(jsonBlock(data)));
  return row;
}

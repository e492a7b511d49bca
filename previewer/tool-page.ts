import { cardName, cardUri, type Catalogue, loadCatalogue, writes } from "./catalogue.ts";
import { toolBadges, topBar, watchCards } from "./layout.ts";
import { callTool, readCard } from "./client.ts";
import { h, messageOf, segmented } from "./elements.ts";
import { createForm, type Form, problemOf } from "./form.ts";
import { headersEditor } from "./headers.ts";
import { type Host, hostCard } from "./host.ts";
import { createInspector } from "./inspector.ts";
import { currentViewport, setSetting, unknownSettings, VIEWPORTS } from "./link.ts";
import { createStage } from "./stage.ts";
import type { Call, Card, Config, Tool, ToolResult } from "./types.ts";

/** Why the page is brought up to date. Only a click runs a tool that writes, and a reload runs nothing twice. */
type Cause = "link" | "edit" | "click" | "reload";

const DEBOUNCE_MS = 300;

export function toolPage(config: Config, name: string): HTMLElement[] {
  const inspector = createInspector();
  const stage = createStage(() => host?.syncContext());
  const panel = h("div", { class: "panel" }, h("h1", {}, name));
  let described: { tool: string; form: Form } | undefined;
  let call: Call | undefined;
  let shown: string | undefined;
  let host: Host | undefined;
  let failure: string | undefined;
  let reading: AbortController | undefined;
  let typing: ReturnType<typeof setTimeout> | undefined;
  let queue = Promise.resolve();
  const queued = new Set<Cause>();

  const warn = (title: string) => inspector.log({ source: "host", level: "warning", title });

  const closeCard = async (): Promise<void> => {
    await host?.close();
    host = shown = undefined;
  };

  const stop = async (state: "waiting" | "error", message: string): Promise<void> => {
    await closeCard();
    stage.clear();
    stage.setState(state, message);
  };

  const formFor = (tool: Tool): Form => {
    const signature = JSON.stringify({ ...tool, _meta: undefined });
    if (described?.tool === signature) return described.form;
    const form = createForm(tool, () => {
      clearTimeout(typing);
      typing = setTimeout(
        () => writes(tool) && (call || queued.has("click")) ? form.read(false) : update("edit"),
        DEBOUNCE_MS,
      );
    }, () => update("click"));
    panel.replaceChildren(toolSummary(tool), form.element);
    for (const param of form.unknownParams) warn(`Ignored "${param}" in the link: the tool has no such argument`);
    described = { tool: signature, form };
    return form;
  };

  const run = async (tool: Tool, form: Form, cause: Cause): Promise<Call | undefined> => {
    const { input, invalid, missing } = form.read(cause === "click");
    if (invalid.size > 0) await stop("error", [...invalid].map(([field, fault]) => `${field}: ${fault}`).join("\n"));
    else if (missing.length > 0) await stop("waiting", `Fill in ${missing.join(", ")} to run the tool.`);
    else if (writes(tool) && cause !== "click") await stop("waiting", "This tool writes, so it waits for Run tool.");
    else {
      // Newer arguments abort a call that only reads. A call that writes is never aborted.
      reading = writes(tool) ? undefined : new AbortController();
      const result = await callTool(config, tool, input, reading?.signal).catch((error) => {
        if (!reading?.signal.aborted) throw error;
      });
      if (!result) return undefined;
      const data = { arguments: input, result };
      inspector.log({ source: "server", title: "tools/call", note: name, data });
      inspector.showResult(result);
      form.showIssues(result);
      return { tool, input, result };
    }
  };

  const showCard = async (catalogue: Catalogue, card: Card, call: Call): Promise<void> => {
    await closeCard();
    shown = JSON.stringify(card);
    stage.setState("loading");
    host = hostCard({ config, catalogue, inspector }, stage, card, call, () => {
      if (call.result.isError) stage.setState("error", failureOf(call.result));
      else stage.setState("ready");
    });
  };

  const refresh = async (cause: Cause): Promise<void> => {
    if (cause !== "reload") {
      await closeCard();
      stage.setState("loading");
      inspector.clearResult();
      call = undefined;
    }
    const catalogue = await loadCatalogue(config);
    const tool = await catalogue.find(name);
    if (!tool) throw new Error(`Cannot preview "${name}": the app has no such tool`);
    const known = described?.form;
    const form = formFor(tool);
    const uri = cardUri(tool);
    const card = uri === undefined ? undefined : await readCard(config, uri);
    if (cause === "reload" && card && shown === JSON.stringify(card)) return;
    if (cause === "reload" && !call && form === known && !failure) return;
    if (cause === "reload" && call && uri) inspector.log({ source: "host", title: `Reloaded ${cardName(uri)}` });
    call ??= await run(tool, form, cause);
    if (!call) return;
    if (card) return showCard(catalogue, card, call);
    if (call.result.isError) return stop("error", failureOf(call.result));
    stage.setState("ready", "This tool has no card of its own. Its result is below.");
  };

  const fail = async (error: unknown): Promise<void> => {
    if (failure !== messageOf(error)) inspector.log({ source: "host", level: "error", title: messageOf(error) });
    failure = messageOf(error);
    await stop("error", failure);
  };

  // One at a time, so that a slow answer never replaces a newer one.
  const update = (cause: Cause): void => {
    if (cause === "click") clearTimeout(typing);
    if (queued.has(cause)) return;
    if (cause !== "reload") reading?.abort();
    queued.add(cause);
    queue = queue.then(async () => {
      // A click counts as queued until it is done, so that a double click writes once.
      if (cause !== "click") queued.delete(cause);
      await refresh(cause).then(() => failure = undefined, fail);
      if (cause === "click") queued.delete(cause);
    });
  };

  const viewport = segmented("Viewport", VIEWPORTS, currentViewport(), (choice) => {
    setSetting("viewport_size", choice);
    stage.fitViewport();
    host?.syncContext();
  });
  // A card that is showing keeps its place, and its next call has the new headers.
  const headers = headersEditor(() => stage.state() === "error" && update("edit"));
  unknownSettings().forEach(warn);
  update("link");
  watchCards(config, () => update("reload"));

  return [
    topBar(config, () => host?.syncContext(), viewport),
    h("main", { class: "workbench" }, h("aside", {}, panel, headers), stage.element, inspector.element),
  ];
}

function toolSummary(tool: Tool): HTMLElement {
  const uri = cardUri(tool);
  return h(
    "section",
    { class: "summary" },
    h("h1", {}, tool.title ?? tool.name),
    h("div", { class: "badges" }, toolBadges(tool), uri && h("span", { class: "badge file" }, cardName(uri))),
    tool.description && h("p", { class: "description" }, tool.description),
  );
}

function failureOf(result: ToolResult): string {
  const { detail, error, title } = problemOf(result);
  const cause = [detail, error, title, result.content?.[0]?.text].find((text) => typeof text === "string");
  return cause ? `The tool failed: ${cause}` : "The tool failed";
}

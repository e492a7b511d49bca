import { METHODS, runItem } from "./calls.ts";
import { cardName, cardUri, type Catalogue, loadCatalogue, takesScript, writes } from "./catalogue.ts";
import { asModelSees, toolBadges, topBar, watchCards } from "./layout.ts";
import { readCard } from "./client.ts";
import { h, messageOf, segmented } from "./elements.ts";
import { createForm, type Form, issuesOf, problemOf } from "./form.ts";
import { headersEditor } from "./headers.ts";
import { type Host, hostCard } from "./host.ts";
import { createInspector } from "./inspector.ts";
import { currentViewport, setSetting, unknownSettings, VIEWPORTS } from "./link.ts";
import { createStage } from "./stage.ts";
import type { Call, Card, Config, Item, ToolResult } from "./types.ts";

/** Why the page is brought up to date. Only a click runs a tool that writes, and a reload runs nothing twice. */
type Cause = "link" | "edit" | "click" | "reload";

const DEBOUNCE_MS = 300;
const CANCELLED = Symbol("cancelled");

export function toolPage(config: Config, { kind, name }: Pick<Item, "kind" | "name">): HTMLElement[] {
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

  const formFor = (tool: Item): Form => {
    const signature = JSON.stringify({ ...tool, _meta: undefined, seen: undefined });
    if (described?.tool === signature) return described.form;
    const form = createForm(tool, () => {
      clearTimeout(typing);
      typing = setTimeout(
        () => waitsForClick(tool) && (call || queued.has("click")) ? form.read(false) : update("edit"),
        DEBOUNCE_MS,
      );
    }, () => update("click"));
    panel.replaceChildren(toolSummary(tool), form.element);
    for (const param of form.unknownParams) warn(`Ignored "${param}" in the link: the tool has no such argument`);
    described = { tool: signature, form };
    return form;
  };

  const run = async (tool: Item, form: Form, cause: Cause): Promise<Call | undefined> => {
    const { input, invalid, missing } = form.read(cause === "click");
    if (invalid.size > 0) await stop("error", [...invalid].map(([field, fault]) => `${field}: ${fault}`).join("\n"));
    else if (missing.length > 0) {
      await stop("waiting", `Fill in ${missing.join(", ")} to ${kind === "tool" ? "run" : "get"} the ${kind}.`);
    } else if (waitsForClick(tool) && cause !== "click") {
      await stop("waiting", `${writes(tool) ? "This tool writes, so it" : "A script"} waits for Run tool.`);
    } else {
      const running = new AbortController();
      const { signal } = running;
      // Newer arguments abort a call that only reads. One that writes stops only at Cancel.
      reading = writes(tool) ? undefined : running;
      const onProgress = (text: string) => stage.showRunning(text, () => running.abort(CANCELLED));
      onProgress("Running…");
      form.showRunning(true);
      const result = await runItem({ config, inspector, signal, onProgress }, tool, input).catch((error) => {
        if (!signal.aborted) throw error;
      }).finally(() => form.showRunning(false));
      if (signal.reason === CANCELLED) await stop("waiting", "The call was cancelled. It may have run in part.");
      if (!result || signal.aborted) return undefined;
      const level = result.isError ? "error" : undefined;
      inspector.log({ source: "server", title: METHODS[kind], note: name, level, data: { arguments: input, result } });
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
      inspector.forgetProblems();
      failure = undefined;
      call = undefined;
    }
    const catalogue = await loadCatalogue(config);
    const tool = await catalogue.find(name, kind);
    if (!tool) throw new Error(`Cannot preview "${name}": the app has no such ${kind}`);
    const known = described?.form;
    const form = formFor(tool);
    const uri = cardUri(tool);
    const card = uri === undefined ? undefined : await readCard(config, uri);
    if (cause === "reload" && card && shown === JSON.stringify(card)) return;
    if (cause === "reload" && !call && form === known && !failure) return;
    if (cause === "reload" && !call?.result.isError) inspector.forgetProblems();
    if (cause === "reload" && call && uri) inspector.log({ source: "host", title: `Reloaded ${cardName(uri)}` });
    call ??= await run(tool, form, cause);
    if (!call) return;
    if (card) return showCard(catalogue, card, call);
    if (call.result.isError) return stop("error", failureOf(call.result));
    stage.setState("ready", `${kind === "tool" ? "This tool has no card of its own. Its" : "The"} result is below.`);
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

function waitsForClick(tool: Item): boolean {
  return writes(tool) || takesScript(tool);
}

function toolSummary(tool: Item): HTMLElement {
  const uri = cardUri(tool);
  return h(
    "section",
    { class: "summary" },
    h("h1", {}, tool.title ?? tool.name),
    h("div", { class: "badges" }, toolBadges(tool), uri && h("span", { class: "badge file" }, cardName(uri))),
    tool.description && h("p", { class: "description" }, tool.description),
    asModelSees(tool.seen),
  );
}

function failureOf(result: ToolResult): string {
  const { detail, error, title } = problemOf(result);
  const issues = issuesOf(result).map(({ path, message }) => `${path}: ${message}`).join("\n") || undefined;
  const { error: thrown, line } = result.structuredContent ?? {};
  const inScript = thrown && (line ? `${thrown} (line ${line})` : thrown);
  const cause = [detail, issues, error, title, inScript, result.content?.[0]?.text].find((text) =>
    typeof text === "string"
  );
  return cause ? `The tool failed: ${cause}` : "The tool failed";
}

// The host's side of the MCP Apps protocol, for the life of one card.
import { answerRequest, HOST_CAPABILITIES, type HostServices } from "./card-requests.ts";
import { openChannel } from "./channel.ts";
import { PREVIEWER_INFO, rpcError } from "./client.ts";
import { h, isData } from "./elements.ts";
import { currentTheme, currentViewport } from "./link.ts";
import type { Stage } from "./stage.ts";
import type { Call, Card, Config, Data, Report } from "./types.ts";
import { VARIABLES } from "./variables.ts";

const CONNECT_TIMEOUT_MS = 5000;
const TEARDOWN_TIMEOUT_MS = 250;
/** The Permissions Policy feature for each permission that a card can ask for. */
const FEATURES = {
  camera: "camera",
  microphone: "microphone",
  geolocation: "geolocation",
  clipboardWrite: "clipboard-write",
};
/** The list in a card's `csp` that feeds each directive. */
const CSP_LISTS: Data = { "connect-src": "connectDomains", "frame-src": "frameDomains", "base-uri": "baseUriDomains" };

export interface Host {
  /** Tells the card what has changed around it. */
  syncContext(): void;
  /** Gives the card a moment to tidy up, and stops listening to it. */
  close(): Promise<void>;
}

export function hostCard(services: HostServices, stage: Stage, card: Card, call: Call, onShown: () => void): Host {
  const { config, inspector } = services;
  const frame = cardFrame(config, card);
  const listening = new AbortController();
  let sentContext: Data | undefined;
  let initialized = false;
  let closing = false;
  let connectTimer: ReturnType<typeof setTimeout> | undefined;

  const syncContext = (): void => {
    if (!initialized) return;
    const now = changingContext(stage);
    const changes = Object.entries(now).filter(([name, value]) =>
      JSON.stringify(value) !== JSON.stringify(sentContext?.[name])
    );
    sentContext = now;
    if (changes.length > 0) channel.notify("ui/notifications/host-context-changed", Object.fromEntries(changes));
  };

  const initialize = ({ appInfo, appCapabilities, protocolVersion }: Data): Data => {
    if (!isData(appInfo) || !isData(appCapabilities) || typeof protocolVersion !== "string") {
      throw rpcError(-32602, "Cannot initialize: send appInfo, appCapabilities and protocolVersion");
    }
    sentContext = changingContext(stage);
    const { csp, permissions } = card.meta;
    return {
      protocolVersion: "2026-01-26",
      hostInfo: PREVIEWER_INFO,
      hostCapabilities: { ...HOST_CAPABILITIES, sandbox: { ...csp && { csp }, ...permissions && { permissions } } },
      hostContext: { ...fixedContext(call), ...sentContext },
    };
  };

  const onReport = (report: Report): void => {
    const problem = describeReport(report);
    if (problem) inspector.log({ source: "sandbox", level: "error", title: problem });
    if (closing) return;
    if (report.kind === "delivered") onShown();
    if (initialized && report.kind === "threw") stage.showCardError(`The card's script failed. ${report.text}`);
    if (initialized) return;
    if (report.kind === "threw") stage.setState("error", `The card failed before it connected. ${report.text}`);
    if (report.kind === "loaded") {
      const step = () => sentContext ? "ui/notifications/initialized" : "a valid ui/initialize";
      const giveUp = () => stage.state() === "loading" && stage.setState("error", `The card has not sent ${step()}`);
      connectTimer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    }
  };

  const channel = openChannel(frame, inspector, listening.signal, {
    onRequest(method, params) {
      if (method === "ui/initialize") return initialize(params);
      if (method !== "ui/request-display-mode") return answerRequest(services, method, params);
      if (params.mode === "inline" || params.mode === "fullscreen") stage.setMode(params.mode);
      return { mode: stage.mode() };
    },
    onNotification(method, params) {
      switch (method.replace("ui/notifications/", "")) {
        case "sandbox-proxy-ready":
          // It comes again if the card reloads itself.
          initialized = false;
          return channel.notify("ui/notifications/sandbox-resource-ready", { html: card.html });
        case "sandbox-report":
          return onReport(params as Report);
        case "size-changed":
          if (typeof params.height === "number") frame.style.setProperty("--height", `${Math.ceil(params.height)}px`);
          return;
        case "initialized":
          if (!sentContext || initialized) return;
          initialized = true;
          clearTimeout(connectTimer);
          syncContext();
          channel.notify("ui/notifications/tool-input", { arguments: call.input });
          return channel.notify("ui/notifications/tool-result", call.result);
      }
    },
  });
  // The page's own policy is what stops a card from sending its frame to another site.
  addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective }) => {
    if (effectiveDirective === "frame-src") onReport({ kind: "blocked", url: blockedURI, directive: "navigation" });
  }, { signal: listening.signal });
  stage.show(frame, card.meta.prefersBorder ?? true);

  return {
    syncContext,
    async close() {
      closing = true;
      clearTimeout(connectTimer);
      if (initialized) {
        await Promise.race([
          channel.request("ui/resource-teardown"),
          new Promise((done) => setTimeout(done, TEARDOWN_TIMEOUT_MS)),
        ]);
      }
      listening.abort();
    },
  };
}

function cardFrame({ home }: Config, { meta }: Card): HTMLIFrameElement {
  return h("iframe", {
    id: "card",
    title: "Card",
    // Without allow-same-origin, the card shares nothing with the page.
    sandbox: "allow-scripts allow-forms",
    allow: Object.entries(FEATURES).filter(([name]) => meta.permissions?.[name]).map(([, feature]) => `${feature} *`)
      .join("; "),
    // The page's URL holds request headers, such as API keys.
    referrerpolicy: "no-referrer",
    src: `${home}/sandbox?${new URLSearchParams({ csp: JSON.stringify(meta.csp ?? {}) })}`,
  });
}

function fixedContext({ tool: { kind: _kind, seen: _seen, ...tool } }: Call): Data {
  return {
    toolInfo: { tool },
    styles: { variables: VARIABLES },
    availableDisplayModes: ["inline", "fullscreen"],
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    userAgent: PREVIEWER_INFO.name,
    safeAreaInsets: { top: 0, right: 0, bottom: 0, left: 0 },
  };
}

function changingContext(stage: Stage): Data {
  const touch = currentViewport() !== "desktop";
  return {
    theme: currentTheme(),
    displayMode: stage.mode(),
    containerDimensions: stage.dimensions(),
    platform: touch ? "mobile" : "web",
    deviceCapabilities: { touch, hover: !touch },
  };
}

function describeReport(report: Report): string | undefined {
  if (report.kind === "threw") return report.text;
  if (report.kind === "missing") return `Cannot load ${report.text}`;
  if (report.kind !== "blocked") return undefined;
  const { url, directive } = report;
  const list = /^(script|style|img|font|media)-/.test(directive) ? "resourceDomains" : CSP_LISTS[directive];
  const advice = list && /^(https?|wss?):/.test(url) ? `: add ${URL.parse(url)?.origin} to csp.${list}` : "";
  return `Blocked ${url || "a request"} (${directive})${advice}`;
}

// The host's side of the MCP Apps protocol, for the life of one card.
import { answerRequest, hostCapabilities, type Surroundings } from "./card-requests.ts";
import { openChannel } from "./channel.ts";
import { previewerInfo, rpcError } from "./client.ts";
import type { Frame, Window } from "./dom.ts";
import { h, isData } from "./elements.ts";
import { currentTheme, currentViewport } from "./link.ts";
import type { Stage } from "./stage.ts";
import type { Call, Card, Config, Data, Report } from "./types.ts";

declare const self: Window;

export interface Host {
  /** Tells the card what has changed around it. */
  syncContext(): void;
  /** Gives the card a moment to tidy up, and stops listening to it. */
  close(): Promise<void>;
}

export function hostCard(around: Surroundings, stage: Stage, card: Card, call: Call, onShown: () => void): Host {
  const { config, inspector } = around;
  const frame = cardFrame(config, card);
  const listening = new AbortController();
  let told: Data | undefined;
  let initialized = false;
  let closing = false;
  let silence: ReturnType<typeof setTimeout> | undefined;

  const syncContext = (): void => {
    if (!initialized) return;
    const now = changingContext(stage);
    const changes = Object.entries(now).filter(([name, value]) =>
      JSON.stringify(value) !== JSON.stringify(told?.[name])
    );
    told = now;
    if (changes.length > 0) channel.notify("ui/notifications/host-context-changed", Object.fromEntries(changes));
  };

  const initialize = ({ appInfo, appCapabilities, protocolVersion }: Data): Data => {
    if (!isData(appInfo) || !isData(appCapabilities) || typeof protocolVersion !== "string") {
      throw rpcError(-32602, "Cannot initialize: send appInfo, appCapabilities and protocolVersion");
    }
    told = changingContext(stage);
    const { csp, permissions } = card.meta;
    return {
      protocolVersion: "2026-01-26",
      hostInfo: previewerInfo(),
      hostCapabilities: { ...hostCapabilities(), sandbox: { ...csp && { csp }, ...permissions && { permissions } } },
      hostContext: { ...fixedContext(config, call), ...told },
    };
  };

  const onReport = (report: Report): void => {
    const problem = describeReport(report);
    if (problem) inspector.log({ source: "sandbox", level: "error", title: problem });
    if (closing) return;
    if (report.kind === "delivered") onShown();
    if (initialized) return;
    if (report.kind === "threw") stage.setState("error", `The card failed before it connected. ${report.text}`);
    if (report.kind === "loaded") {
      const step = () => told ? "ui/notifications/initialized" : "a valid ui/initialize";
      const giveUp = () => stage.state() === "loading" && stage.setState("error", `The card has not sent ${step()}`);
      silence = setTimeout(giveUp, 5000);
    }
  };

  const channel = openChannel(frame, inspector, listening.signal, {
    onRequest(method, params) {
      if (method === "ui/initialize") return initialize(params);
      if (method !== "ui/request-display-mode") return answerRequest(around, method, params);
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
          if (!told || initialized) return;
          initialized = true;
          clearTimeout(silence);
          syncContext();
          channel.notify("ui/notifications/tool-input", { arguments: call.input });
          return channel.notify("ui/notifications/tool-result", call.result);
      }
    },
  });
  // The page's own policy is what stops a card from sending its frame to another site.
  self.addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective }) => {
    if (effectiveDirective === "frame-src") onReport({ kind: "blocked", url: blockedURI, directive: "navigation" });
  }, { signal: listening.signal });
  stage.show(frame, card.meta.prefersBorder ?? true);

  return {
    syncContext,
    async close() {
      closing = true;
      clearTimeout(silence);
      if (initialized) {
        await Promise.race([channel.request("ui/resource-teardown"), new Promise((done) => setTimeout(done, 250))]);
      }
      listening.abort();
    },
  };
}

export function cardFrame({ home }: Config, { meta }: Card): Frame {
  const features = {
    camera: "camera",
    microphone: "microphone",
    geolocation: "geolocation",
    clipboardWrite: "clipboard-write",
  };
  return h("iframe", {
    id: "card",
    title: "Card",
    // Without allow-same-origin, the card shares nothing with the page.
    sandbox: "allow-scripts allow-forms",
    allow: Object.entries(features).filter(([name]) => meta.permissions?.[name]).map(([, feature]) => `${feature} *`)
      .join("; "),
    // The page's address holds its headers.
    referrerpolicy: "no-referrer",
    src: `${home}/sandbox?${new URLSearchParams({ csp: JSON.stringify(meta.csp ?? {}) })}`,
  });
}

export function fixedContext({ variables }: Config, { tool }: Call): Data {
  return {
    toolInfo: { tool },
    styles: { variables },
    availableDisplayModes: ["inline", "fullscreen"],
    locale: self.navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    userAgent: previewerInfo().name,
    safeAreaInsets: { top: 0, right: 0, bottom: 0, left: 0 },
  };
}

export function changingContext(stage: Stage): Data {
  const touch = currentViewport() !== "desktop";
  return {
    theme: currentTheme(),
    displayMode: stage.mode(),
    containerDimensions: stage.dimensions(),
    platform: touch ? "mobile" : "web",
    deviceCapabilities: { touch, hover: !touch },
  };
}

export function describeReport(report: Report): string | undefined {
  if (report.kind === "threw") return report.text;
  if (report.kind === "missing") return `Cannot load ${report.text}`;
  if (report.kind !== "blocked") return undefined;
  const { url, directive } = report;
  const lists: Data = { "connect-src": "connectDomains", "frame-src": "frameDomains", "base-uri": "baseUriDomains" };
  const list = /^(script|style|img|font|media)-/.test(directive) ? "resourceDomains" : lists[directive];
  const advice = list && /^(https?|wss?):/.test(url) ? `: add ${URL.parse(url)?.origin} to csp.${list}` : "";
  return `Blocked ${url || "a request"} (${directive})${advice}`;
}

// Runs inside the `#card` frame, which has no origin and the card's policy. The card's HTML then takes its place.
import type { Window } from "./dom.ts";
import type { Message, Report } from "./types.ts";

declare const self: Window;

export function startSandbox(): void {
  const { document, parent } = self;
  const post = (name: string, params: object) =>
    parent.postMessage({ jsonrpc: "2.0", method: `ui/notifications/sandbox-${name}`, params }, "*");
  const report = (what: Report) => post("report", what);
  const onHost = (method: string, listener: (message: Message) => void) =>
    self.addEventListener("message", ({ source, data }) => {
      if (source === parent && (data as Message)?.method === `ui/notifications/${method}`) listener(data as Message);
    });

  onHost("sandbox-resource-ready", ({ params }) => {
    // Opening removes every listener, so the watchers are added between that and the card's first script.
    document.open();
    self.addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective }) => {
      report({ kind: "blocked", url: blockedURI, directive: effectiveDirective });
    }, { capture: true });
    self.addEventListener("error", ({ message, lineno, target }) => {
      const { src, href } = target as { src?: string; href?: string };
      if (message) report({ kind: "threw", text: lineno ? `${message} (line ${lineno} of its script)` : message });
      else report({ kind: "missing", text: String(src || href || "a resource") });
    }, { capture: true });
    self.addEventListener("unhandledrejection", ({ reason }) => {
      report({ kind: "threw", text: `Unhandled rejection: ${(reason as Error)?.message ?? reason}` });
    });
    self.addEventListener("load", () => report({ kind: "loaded" }));
    // The timer lets the card's own listeners have the result first.
    onHost("tool-result", () => setTimeout(() => report({ kind: "delivered" })));
    document.write(String(params?.html));
    document.close();
  });
  post("proxy-ready", {});
}

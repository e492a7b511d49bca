// The entry of the `#card` frame, which has an opaque origin and the card's CSP. It writes the card's HTML over itself.
import type { Message, Report } from "./types.ts";

// Read now, since a card with a global variable called `parent` replaces it.
const host = parent;

const post = (name: string, params: object) =>
  host.postMessage({ jsonrpc: "2.0", method: `ui/notifications/sandbox-${name}`, params }, "*");
const report = (what: Report) => post("report", what);
const onHost = (method: string, listener: (message: Message) => void) =>
  addEventListener("message", ({ source, data }) => {
    if (source === host && data?.method === `ui/notifications/${method}`) listener(data);
  });

/** A browser counts the lines of a written script from its own start, so each is padded to its line in the file. */
function withFileLines(source: string): string {
  const html = source.replace(/\r\n?/g, "\n");
  let [padded, done] = ["", 0];
  for (const { type, text } of new DOMParser().parseFromString(html, "text/html").scripts) {
    const start = text && /^(module|text\/javascript|)$/i.test(type) ? html.indexOf(`>${text}</`, done) + 1 : 0;
    if (start === 0) continue;
    padded += html.slice(done, start) + html.slice(0, start).replace(/[^\n]+/g, "");
    done = start;
  }
  return padded + html.slice(done);
}

onHost("sandbox-resource-ready", ({ params }) => {
  const html = withFileLines(String(params?.html));
  // `document.open` removes every listener, so these are added after it and before the card's first script runs.
  document.open();
  addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective }) => {
    report({ kind: "blocked", url: blockedURI, directive: effectiveDirective });
  }, { capture: true });
  addEventListener("error", ({ message, lineno, target }) => {
    const { src, href } = target as { src?: string; href?: string };
    // A script's error has a message. A resource that failed to load has only its target.
    if (message) report({ kind: "threw", text: lineno ? `${message} (line ${lineno})` : message });
    else report({ kind: "missing", text: String(src || href || "a resource") });
  }, { capture: true });
  addEventListener("unhandledrejection", ({ reason }) => {
    report({ kind: "threw", text: `Unhandled rejection: ${reason?.message ?? reason}` });
  });
  addEventListener("load", () => report({ kind: "loaded" }));
  // The timer lets the card's own listeners have the result first.
  onHost("tool-result", () => setTimeout(() => report({ kind: "delivered" })));
  document.write(html);
  document.close();
});
post("proxy-ready", {});

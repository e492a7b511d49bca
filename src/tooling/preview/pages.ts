import { HttpError, parseIfJson } from "../../http/mod.ts";
import type { Config } from "./config.ts";
import { PAGE_SCRIPT, SANDBOX_SCRIPT, STYLES } from "./bundle.generated.ts";

// A host, as CSP writes one. Anything else could add a keyword or a directive to the policy.
const HOST_SOURCE = /^((https?|wss?):\/\/)?(\*\.)?[\w-]+(\.[\w-]+)*(:(\d+|\*))?(\/[\w\-./~%@+]*)?$/i;

/** The index or a tool's page. The script builds the DOM, so the app's names and descriptions need no HTML escaping. */
export function previewerPage(config: Config): Response {
  const nonce = crypto.randomUUID();
  // An escaped "<" cannot end the script element.
  const json = JSON.stringify(config).replaceAll("<", "\\u003c");
  const head = `<meta name="viewport" content="width=device-width, initial-scale=1">
<title>MCP console</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${STYLES}</style>
<script type="application/json" id="config">${json}</script>
<script type="module" nonce="${nonce}">${PAGE_SCRIPT}</script>`;
  return page(head, {
    "default-src": ["'none'"],
    "script-src": [`'nonce-${nonce}'`],
    "style-src": [`'nonce-${nonce}'`],
    "img-src": ["data:"],
    "connect-src": ["'self'"],
    "frame-src": ["'self'"],
    "base-uri": ["'none'"],
    "frame-ancestors": ["'self'"],
  });
}

/**
 * The empty document that a card is written into, under the policy that MCP Apps derives from its `csp`. That policy's
 * `'self'` is left out, since here it would let a card reach the app, which a real host does not.
 */
export function sandboxPage(cspJson: string): Response {
  const csp = parseIfJson(cspJson, Infinity, false);
  if (!csp || typeof csp !== "object" || Array.isArray(csp)) {
    throw new HttpError(400, `Cannot read "csp": give a JSON object`);
  }
  const domains = (list: string) => [Reflect.get(csp, list)].flat().filter(isHostSource);
  const resources = domains("resourceDomains");
  return page(`<script type="module">${SANDBOX_SCRIPT}</script>`, {
    "default-src": [],
    "script-src": ["'unsafe-inline'", ...resources],
    "style-src": ["'unsafe-inline'", ...resources],
    "img-src": ["data:", ...resources],
    "media-src": ["data:", ...resources],
    "font-src": resources,
    "connect-src": domains("connectDomains"),
    "frame-src": domains("frameDomains"),
    "base-uri": domains("baseUriDomains"),
    "object-src": [],
    "form-action": [],
    // Whoever opens this page, it never has the app's origin.
    "sandbox": ["allow-scripts", "allow-forms"],
    "frame-ancestors": ["'self'"],
  });
}

function isHostSource(value: unknown): value is string {
  return typeof value === "string" && HOST_SOURCE.test(value);
}

function page(head: string, policy: Record<string, readonly string[]>): Response {
  const directives = Object.entries(policy).map(([name, sources]) => `${name} ${sources.join(" ") || "'none'"}`);
  return new Response(`<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n${head}\n<body></body>\n</html>\n`, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": directives.join("; "),
      "cache-control": "no-store",
      // The page's URL holds request headers, such as API keys.
      "referrer-policy": "strict-origin",
      "x-content-type-options": "nosniff",
    },
  });
}

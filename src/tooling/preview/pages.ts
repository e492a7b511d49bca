import { HttpError } from "../../http/errors.ts";
import { isData, parseJson } from "./browser/elements.ts";
import type { Config } from "./browser/types.ts";
import { pageScript, sandboxScript } from "./scripts.ts";
import { STYLES } from "./styles.ts";

// A host, as CSP writes one. Anything else could add a keyword or a directive to the policy.
const HOST_SOURCE = /^((https?|wss?):\/\/)?(\*\.)?[\w-]+(\.[\w-]+)*(:(\d+|\*))?(\/[\w\-./~%@+]*)?$/i;

/** The index or a tool's page. The script builds it, so nothing of the user's is ever markup. */
export function previewerPage(config: Config): Response {
  const nonce = crypto.randomUUID();
  const head = `<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Card previewer</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${STYLES}</style>
<script type="module" nonce="${nonce}">${pageScript(config)}</script>`;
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
 * `'self'` is left out: in a real host it is never the app.
 */
export function sandboxPage(cspJson: string): Response {
  const csp = parseJson(cspJson);
  if (!isData(csp)) throw new HttpError(400, `Cannot read "csp": give a JSON object`);
  const domains = (list: string) => [csp[list]].flat().filter(isHostSource);
  const resources = domains("resourceDomains");
  return page(`<script type="module">${sandboxScript()}</script>`, {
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
      // The query holds request headers.
      "referrer-policy": "strict-origin",
      "x-content-type-options": "nosniff",
    },
  });
}

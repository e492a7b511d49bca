// The browser's scripts are the compiled text of the functions in ./browser, which needs neither a bundler nor a file
// on disk. So a module there holds only exported function declarations, under names that no other module uses, and
// imports from its neighbours without renaming.
import * as cardRequests from "./browser/card-requests.ts";
import * as catalogue from "./browser/catalogue.ts";
import * as channel from "./browser/channel.ts";
import * as chrome from "./browser/chrome.ts";
import * as client from "./browser/client.ts";
import * as elements from "./browser/elements.ts";
import * as fields from "./browser/fields.ts";
import * as form from "./browser/form.ts";
import * as headers from "./browser/headers.ts";
import * as host from "./browser/host.ts";
import * as indexPage from "./browser/index-page.ts";
import * as inspector from "./browser/inspector.ts";
import * as link from "./browser/link.ts";
import { startPage } from "./browser/main.ts";
import { startSandbox } from "./browser/sandbox.ts";
import * as stage from "./browser/stage.ts";
import * as toolPage from "./browser/tool-page.ts";
import type { Config } from "./browser/types.ts";

const MODULES = [
  cardRequests,
  catalogue,
  channel,
  chrome,
  client,
  elements,
  fields,
  form,
  headers,
  host,
  indexPage,
  inspector,
  link,
  stage,
  toolPage,
];

export function pageScript(config: Config): string {
  // An escaped "<" cannot end the script element.
  const argument = JSON.stringify(config).replaceAll("<", "\\u003c");
  return [...MODULES.flatMap(Object.values), `;(${startPage})(${argument});`].join("\n");
}

export function sandboxScript(): string {
  return `(${startSandbox})();`;
}

import { realpathSync } from "node:fs";
import { sep } from "node:path";
import type { App } from "../../core/mod.ts";
import { sse } from "../../http/mod.ts";
import { mountedServers } from "../../mcp/mod.ts";
import { checkOptions, is } from "../../util/mod.ts";
import { folderChanges } from "./changes.ts";
import type { Config } from "./config.ts";
import { previewerPage, sandboxPage } from "./pages.ts";

/** Where the previewer is, and which MCP server it is a client of. */
export interface CardPreviewerOptions {
  /** The path of the previewer's index. The default is `/mcp/card/preview`. */
  readonly path?: string;
  /**
   * What `mountMcp` returned, or a path in this app, such as an endpoint's `/rooms/1/mcp`. The default is the app's
   * first MCP server.
   */
  readonly mcp?: string | { readonly path: string };
}

/**
 * Serves a console for the app's MCP server: an index of all that it offers, and for each tool, prompt and resource a
 * page that runs it. It shows cards as a host would. Mount it in development only.
 */
export function mountCardPreviewer(app: App, options: CardPreviewerOptions = {}): void {
  checkOptions("mountCardPreviewer", options, { path: is.text, mcp: is.either(is.text, is.object) });
  const home = literalPath("path", options.path ?? "/mcp/card/preview");
  const chosen = typeof options.mcp === "object" ? options.mcp.path : options.mcp;
  const mcp = chosen === undefined ? undefined : literalPath("mcp", chosen);
  // Read for each request, so that the order of mounting does not matter.
  const globalPath = () => mountedServers(app).find(({ catalogue }) => !catalogue.controller)?.catalogue.path;
  const cardFolders = () => [...new Set(mountedServers(app).flatMap(({ mount }) => mount.cards?.base ?? []))];

  const page = (request: Request, item?: Config["item"]): Response => {
    // Relative addresses also hold behind a proxy that serves the app under a prefix.
    const root = `.${"/..".repeat(new URL(request.url).pathname.split("/").length - 2)}`;
    return previewerPage({
      name: app.name,
      version: app.version,
      home: root + home,
      mcp: root + ((mcp ?? globalPath() ?? "/mcp") || "/"),
      root,
      endpoints: mountedServers(app).flatMap(({ catalogue: { controller, name, path } }) =>
        controller ? { name, path } : []
      ),
      item,
    });
  };
  app.handle("GET", home, (request) => page(request));
  for (const kind of ["tool", "prompt", "resource"] as const) {
    app.handle("GET", `${home}/${kind}s/:name`, (request, { params }) => page(request, { kind, name: params.name! }));
  }
  app.handle("GET", `${home}/faults`, () => Response.json(cardFaults(app)));
  app.handle("GET", `${home}/sandbox`, (_request, { url }) => sandboxPage(url.searchParams.get("csp") ?? "{}"));
  app.handle("GET", `${home}/changes`, () => sse(folderChanges(cardFolders())));
}

/** What is wrong with the cards' files. An MCP client is told only of an internal error. */
function cardFaults(app: App): string[] {
  const faults = mountedServers(app).flatMap(({ catalogue, mount: { cards } }) =>
    [...catalogue.tools.values()].flatMap(({ spec: { ui } }) => {
      try {
        if (ui !== undefined) cards!.card(ui);
        return [];
      } catch (error) {
        return (error as Error).message.replaceAll(realpathSync(cards!.base) + sep, "").replaceAll(
          cards!.base + sep,
          "",
        );
      }
    })
  );
  return [...new Set(faults)];
}

/** The path without a trailing slash. */
function literalPath(option: string, path: string): string {
  if (/^\/(?!\/)[^?#]*$/.test(path) && !/\/[:*]/.test(path)) return path.replace(/(?<!\/)\/+$/, "");
  throw new TypeError(
    `Cannot use "${path}" as the previewer's "${option}": give a path that starts with "/" and has no params`,
  );
}

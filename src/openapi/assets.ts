import { isFresh, toYaml } from "../http/mod.ts";
import type { Logger } from "../util/mod.ts";
import type { OpenApiDocument } from "./options.ts";
import { escapeHtml, htmlPage, type Link, missingViewerPage, type ViewerFile, viewerPage } from "./page.ts";
import type { LoadedViewer } from "./viewer.ts";

/** A text that does not change, with the tag by which a client can keep it. */
interface Asset {
  readonly text: string;
  readonly type: string;
  readonly etag: string;
}

/** The answers of `mountOpenApi` for one document. Each is made when it is first asked for. */
export class Assets {
  readonly #document: OpenApiDocument;
  readonly #viewerLocation: string | URL | undefined;
  readonly #logger: Logger;
  readonly #files = new Map<ViewerFile, Promise<Asset>>();
  #json: Promise<Asset> | undefined;
  #yaml: Promise<Asset> | undefined;
  #viewer: Promise<LoadedViewer | undefined> | undefined;

  constructor(document: OpenApiDocument, viewerLocation: string | URL | undefined, logger: Logger) {
    this.#document = document;
    this.#viewerLocation = viewerLocation;
    this.#logger = logger;
  }

  async json(request: Request): Promise<Response> {
    return send(request, await (this.#json ??= asset(JSON.stringify(this.#document), "application/json")));
  }

  async yaml(request: Request): Promise<Response> {
    this.#yaml ??= toYaml(this.#document).then((text) => asset(text, "application/yaml"));
    return send(request, await this.#yaml);
  }

  async viewerFile(request: Request, name: ViewerFile): Promise<Response> {
    const text = (await this.#loadViewer())?.files.get(name);
    if (typeof text !== "string") return new Response(null, { status: 404 });
    const type = name.endsWith(".css") ? "text/css" : "text/javascript";
    if (!this.#files.has(name)) this.#files.set(name, asset(text, `${type}; charset=utf-8`));
    return send(request, await this.#files.get(name)!);
  }

  async page(url: URL, folder: string): Promise<Response> {
    const loaded = await this.#loadViewer();
    const { title } = this.#document.info;
    // Relative links hold behind a proxy that adds a prefix. They start from the folder that the page seems to be in.
    const link = linksFrom(url.pathname.endsWith("/") ? "." : `./${folder.split("/").at(-1)}`, loaded);
    return html(loaded ? viewerPage(title, loaded.viewer, link) : missingViewerPage(title, link), loaded);
  }

  async oauthReceiver(): Promise<Response> {
    const loaded = await this.#loadViewer();
    if (!loaded) return new Response(null, { status: 404 });
    return html(htmlPage("Signing in", loaded.viewer.oauthReceiver(linksFrom(".", loaded))), loaded);
  }

  #loadViewer(): Promise<LoadedViewer | undefined> {
    return this.#viewer ??= import("./viewer.ts").then(({ loadViewer }) => loadViewer(this.#viewerLocation)).catch(
      (error) => void this.#logger.warn(`Cannot show the API's page: ${error.message}`),
    );
  }
}

function linksFrom(start: string, loaded: LoadedViewer | undefined): Link {
  return (name) => {
    const file = loaded?.files.get(name);
    return escapeHtml(file instanceof URL ? file.href : `${start}/${name}`);
  };
}

function html(text: string, loaded: LoadedViewer | undefined): Response {
  const origins = [...loaded?.files.values() ?? []].map((file) => file instanceof URL ? file.origin : "'self'");
  const sources = [...new Set(origins)].join(" ") || "'self'";
  return new Response(text, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      // The page calls whichever servers the document names, but runs no script except the viewer.
      "content-security-policy": `default-src 'none'; script-src ${sources}; ` +
        `style-src 'unsafe-inline' ${sources}; connect-src *; img-src * data: blob:; ` +
        "media-src blob:; font-src data:; base-uri 'none'; frame-ancestors 'self'",
      // An OAuth pop-up hands its result to the window that opened it, which a stricter value would cut it off from.
      "cross-origin-opener-policy": "unsafe-none",
    },
  });
}

async function asset(text: string, type: string): Promise<Asset> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return { text, type, etag: `"${new DataView(digest).getBigUint64(0).toString(36)}"` };
}

function send(request: Request, { text, type, etag }: Asset): Response {
  const headers = { etag, "cache-control": "no-cache" };
  return isFresh(request.headers, etag)
    ? new Response(null, { status: 304, headers })
    : new Response(text, { headers: { ...headers, "content-type": type } });
}

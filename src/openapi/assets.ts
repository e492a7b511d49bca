import { isFresh, toYaml } from "../http/mod.ts";
import type { Logger } from "../util/mod.ts";
import type { OpenApiDocument } from "./options.ts";
import { missingViewerPage, oauthReceiverPage, type PageLinks, viewerPage } from "./page.ts";

/** A text that does not change, with the tag by which a client can keep it. */
interface Asset {
  readonly text: string;
  readonly type: string;
  readonly etag: string;
}

/** The answers of `mountOpenApi` for one document. Each is made when it is first asked for. */
export class Assets {
  readonly #document: OpenApiDocument;
  readonly #viewer: string | URL | undefined;
  readonly #remoteViewer: URL | undefined;
  readonly #logger: Logger;
  #json: Promise<Asset> | undefined;
  #yaml: Promise<Asset> | undefined;
  #script: Promise<Asset | undefined> | undefined;

  constructor(document: OpenApiDocument, viewer: string | URL | undefined, logger: Logger) {
    this.#document = document;
    this.#viewer = viewer;
    this.#remoteViewer = /^https?:/.test(String(viewer)) ? new URL(viewer!) : undefined;
    this.#logger = logger;
  }

  async json(request: Request): Promise<Response> {
    return send(request, await (this.#json ??= asset(JSON.stringify(this.#document), "application/json")));
  }

  async yaml(request: Request): Promise<Response> {
    this.#yaml ??= toYaml(this.#document).then((text) => asset(text, "application/yaml"));
    return send(request, await this.#yaml);
  }

  async viewerScript(request: Request): Promise<Response> {
    const script = await this.#localScript();
    return script ? send(request, script) : new Response(null, { status: 404 });
  }

  async page(url: URL, folder: string): Promise<Response> {
    const render = this.#remoteViewer || await this.#localScript() ? viewerPage : missingViewerPage;
    // Relative links hold behind a proxy that adds a prefix. They start from the folder that the page seems to be in.
    const start = url.pathname.endsWith("/") ? "." : `./${folder.split("/").at(-1)}`;
    return this.#html(render(this.#document.info.title, this.#links(start)));
  }

  oauthReceiver(): Response {
    return this.#html(oauthReceiverPage(this.#links(".")));
  }

  #links(start: string): PageLinks {
    return {
      viewer: this.#remoteViewer?.href ?? `${start}/viewer.js`,
      document: `${start}/document.json`,
      oauthReceiver: `${start}/oauth-receiver.html`,
    };
  }

  #html(text: string): Response {
    // The page calls whichever servers the document names, but runs no script except the viewer.
    const policy = `default-src 'none'; script-src ${this.#remoteViewer?.origin ?? "'self'"}; ` +
      "style-src 'unsafe-inline'; connect-src *; img-src * data: blob:; media-src blob:; font-src data:; " +
      "base-uri 'none'; frame-ancestors 'self'";
    return new Response(text, {
      headers: { "content-type": "text/html; charset=utf-8", "content-security-policy": policy },
    });
  }

  #localScript(): Promise<Asset | undefined> | undefined {
    if (this.#remoteViewer) return undefined;
    return this.#script ??= import("./viewer.ts").then(({ readViewer }) => readViewer(this.#viewer)).then(
      (text) => asset(text, "text/javascript; charset=utf-8"),
      (error) => void this.#logger.warn(`Cannot show the API's page: ${error.message}`),
    );
  }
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

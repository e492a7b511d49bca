import { type App, engineOf } from "../app.ts";
import type { Description } from "../description.ts";
import { checkOptions, is, type Rules } from "../options.ts";
import type { Site } from "./site.ts";
import { generateOpenApi } from "./generate.ts";
import { MOUNTED_OPENAPI } from "./mounted.ts";
import { checkContent, OPENAPI_RULES, type OpenApiOptions } from "./options.ts";

type Answer = (site: Site, request: Request, url: URL) => Response | Promise<Response>;

/** What goes into the document, and where it is served. `false` in place of a path leaves that route out. */
export interface MountOpenApiOptions extends OpenApiOptions {
  /** The document as JSON. The default is `/openapi.json`. */
  readonly jsonPath?: string | false;
  /** The document as YAML. The default is `/openapi.yaml`. */
  readonly yamlPath?: string | false;
  /** The page for people, whose files are served below it. The default is `/docs`. */
  readonly docsPath?: string | false;
  /**
   * RapiDoc's `rapidoc-min.js`: a path or a `file:` URL that the app serves, or an `https:` URL that the browser loads.
   * The default is the file in the installed `rapidoc` package.
   */
  readonly viewer?: string | URL;
}

const PATH = is.either(is.text, is.oneOf(false));
const RULES: Rules<MountOpenApiOptions> = {
  ...OPENAPI_RULES,
  jsonPath: PATH,
  yamlPath: PATH,
  docsPath: PATH,
  viewer: is.location,
};

/**
 * Serves an app's OpenAPI document at `/openapi.json` and `/openapi.yaml`, and a page for it at `/docs`. The document
 * is built on the first request for it, and again after `app.setDescription`.
 */
export function mountOpenApi(app: App, options: MountOpenApiOptions = {}): void {
  checkOptions("mountOpenApi", options, RULES);
  const { jsonPath = "/openapi.json", yamlPath = "/openapi.yaml", docsPath = "/docs", viewer, ...content } = options;
  checkContent(content);
  const { mounted, settings } = engineOf(app);

  let cached: { description: Description; site: Promise<Site> } | undefined;
  const build = async (): Promise<Site> => {
    const [{ Site }, document] = await Promise.all([import("./site.ts"), generateOpenApi(app, content)]);
    return new Site(document, viewer, settings.logger);
  };
  const serve = (path: string, answer: Answer): void =>
    app.handle("GET", path, async (request, context) => {
      const description = await app.getDescription();
      if (cached?.description !== description) cached = { description, site: build() };
      return answer(await cached.site, request, context.url);
    });

  if (jsonPath) serve(jsonPath, (site, request) => site.json(request));
  if (yamlPath) serve(yamlPath, (site, request) => site.yaml(request));
  if (docsPath) {
    const folder = docsPath.replace(/\/$/, "");
    serve(docsPath, (site, _request, url) => site.page(url, folder));
    serve(`${folder}/document.json`, (site, request) => site.json(request));
    serve(`${folder}/viewer.js`, (site, request) => site.viewerScript(request));
    serve(`${folder}/oauth-receiver.html`, (site) => site.oauthReceiver());
  }
  mounted.set(MOUNTED_OPENAPI, [...mounted.get(MOUNTED_OPENAPI) ?? [], content]);
}

import { type App, type Description, pipelineOf } from "../core/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import type { Assets } from "./assets.ts";
import { generateOpenApi } from "./generate.ts";
import { MOUNTED_OPENAPI } from "./mounted.ts";
import { checkContent, OPENAPI_RULES, type OpenApiOptions } from "./options.ts";
import { VIEWER_FILES } from "./page.ts";

type Answer = (assets: Assets, request: Request, url: URL) => Response | Promise<Response>;

/** What goes into the document, and where it is served. `false` in place of a path leaves that route out. */
export interface MountOpenApiOptions extends OpenApiOptions {
  /** The document as JSON. The default is `/openapi.json`. */
  readonly jsonPath?: string | false;
  /** The document as YAML. The default is `/openapi.yaml`. */
  readonly yamlPath?: string | false;
  /** The page for people, whose files are served below it. The default is `/docs`. */
  readonly docsPath?: string | false;
  /**
   * The viewer's script: a path or a `file:` URL that the app serves, or an `https:` URL that the browser loads. One
   * named `swagger-ui-bundle.js` is Swagger UI, with its other files beside it, and any other is RapiDoc's
   * `rapidoc-min.js`. The default is the installed `swagger-ui-dist` package, or else `rapidoc`.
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
  const { mounted, settings } = pipelineOf(app);

  let cached: { description: Description; assets: Promise<Assets> } | undefined;
  const build = async (): Promise<Assets> => {
    const [{ Assets }, document] = await Promise.all([import("./assets.ts"), generateOpenApi(app, content)]);
    return new Assets(document, viewer, settings.logger);
  };
  const serve = (path: string, answer: Answer): void =>
    app.handle("GET", path, async (request, context) => {
      const description = await app.getDescription();
      if (cached?.description !== description) cached = { description, assets: build() };
      return answer(await cached.assets, request, context.url);
    });

  if (jsonPath) serve(jsonPath, (assets, request) => assets.json(request));
  if (yamlPath) serve(yamlPath, (assets, request) => assets.yaml(request));
  if (docsPath) {
    const folder = docsPath.replace(/\/$/, "");
    serve(docsPath, (assets, _request, url) => assets.page(url, folder));
    serve(`${folder}/document.json`, (assets, request) => assets.json(request));
    for (const file of VIEWER_FILES) serve(`${folder}/${file}`, (assets, request) => assets.viewerFile(request, file));
    serve(`${folder}/oauth-receiver.html`, (assets) => assets.oauthReceiver());
  }
  mounted.set(MOUNTED_OPENAPI, [...mounted.get(MOUNTED_OPENAPI) ?? [], content]);
}

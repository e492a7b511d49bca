import { type App, pipelineOf, settingUp } from "../core/mod.ts";
import { Sealer } from "../http/mod.ts";
import { createLimiter } from "../rate-limit/mod.ts";
import { Admission } from "./calls/admission.ts";
import { Authentication } from "./calls/authentication.ts";
import type { Mount } from "./calls/request.ts";
import { credentialHeaders } from "./catalogue/access.ts";
import { type Catalogue, endpointCatalogues, globalCatalogue, type Tool } from "./catalogue/catalogue.ts";
import { Definitions } from "./catalogue/definitions.ts";
import { Subscriptions, type Watcher } from "./catalogue/subscriptions.ts";
import { CardFolder } from "./config/cards.ts";
import { type McpEndpointOptions, type McpOptions, type McpSettings, resolveMcpSettings } from "./config/options.ts";
import { McpServer } from "./server/server.ts";
import { HttpTransport } from "./transport/http.ts";
import { mountResourceMetadata } from "./transport/resource-metadata.ts";
import { Sessions } from "./transport/sessions.ts";

/** The mounted endpoints of an app's controllers. */
export interface McpEndpoints {
  /** Their paths, such as `/rooms/:room_id/mcp`. */
  readonly endpointPaths: readonly string[];
  /** True if something that is served has `@Authenticate`, or `authProbe`, `authenticator` or `resourceMetadata` is set. */
  readonly authEnabled: boolean;
  /** Says how to learn of changes to a resource that has `subscribe: true`. */
  watch(template: string, watcher: Watcher): void;
  /** Ends every open subscription stream. Clients may open new ones. */
  closeSubscriptions(): void;
}

/** A mounted MCP server. */
export interface MountedServer extends McpEndpoints {
  /** Where it answers, such as `/mcp`. */
  readonly path: string;
}

// Registered, so that the servers are still found by another copy of this package.
const MOUNTED = Symbol.for("oribi.mcp");

const TOOL_CALLS = { name: "mcp", owner: "rateLimit of mountMcp", things: "tool calls" };

/** Serves an app's routes as MCP tools, prompts and resources. Any mistake in their set-up throws here. */
export function mountMcp(app: App, options: McpOptions = {}): MountedServer {
  const settings = resolveMcpSettings(options, app.version, credentialHeaders(app));
  const global = globalCatalogue(app, settings);
  return { path: global.path, ...mountAll(app, settings, [global, ...global.endpoints]) };
}

/** Serves the controllers that have `@Mcp({ endpoint })`, without the global server. */
export function mountMcpEndpoints(app: App, options: McpEndpointOptions = {}): McpEndpoints {
  const settings = resolveMcpSettings(options, app.version, credentialHeaders(app));
  if (settings.scripts) throw new TypeError("Cannot run scripts on an endpoint: give them to mountMcp");
  return mountAll(app, settings, endpointCatalogues(app, settings));
}

/** Every MCP server of an app, endpoints included. */
export function mountedServers(app: App): readonly McpServer[] {
  return (pipelineOf(app).mounted.get(MOUNTED) ?? []) as McpServer[];
}

function mountAll(app: App, settings: McpSettings, catalogues: readonly Catalogue[]): McpEndpoints {
  const pipeline = pipelineOf(app);
  const { authProbe, authenticator, resourceMetadata, uiBase, uiMeta, secrets, outputSchemas, rateLimit } = settings;
  const admission = authProbe || authenticator || resourceMetadata ? new Admission(pipeline, settings) : undefined;
  const subscriptions = new Subscriptions(catalogues.flatMap(({ resources }) => resources));
  const cards = uiBase === undefined ? undefined : new CardFolder(uiBase, uiMeta);
  let definitions: Definitions | undefined;
  const shared: Omit<Mount, "authentication"> = {
    pipeline,
    settings,
    subscriptions,
    cards,
    sealer: secrets && new Sealer(secrets, "MCP"),
    limiter: rateLimit === undefined ? undefined : createLimiter(rateLimit, pipeline.settings, TOOL_CALLS),
    async definitions(): Promise<Definitions> {
      const description = await app.getDescription();
      if (definitions?.description !== description) {
        definitions = new Definitions(description, outputSchemas, cards, pipeline.settings.strict);
      }
      return definitions;
    },
  };
  for (const { tools } of catalogues) for (const tool of tools.values()) checkCard(tool, cards);

  const servers = catalogues.map((catalogue) => {
    const authentication = admission || catalogue.access
      ? new Authentication(settings, catalogue, admission)
      : undefined;
    return new McpServer({ ...shared, authentication }, catalogue);
  });
  const sessions = settings.sessions ? new Sessions(pipeline.settings, settings) : undefined;
  for (const server of servers) {
    const transport = new HttpTransport(server, sessions);
    // Every HTTP method, so that a GET is refused here and not answered by a route with a param or a glob.
    pipeline.mount("*", server.catalogue.path, (context) => transport.answer(context), server.catalogue.controller);
    if (resourceMetadata || server.catalogue.access?.issuers.length) mountResourceMetadata(server);
  }
  pipeline.mounted.set(MOUNTED, [...mountedServers(app), ...servers]);
  return {
    endpointPaths: catalogues.filter(({ controller }) => controller).map(({ path }) => path),
    authEnabled: admission !== undefined || catalogues.some(({ access }) => access),
    watch: (template, watcher) => subscriptions.setWatcher(template, watcher),
    closeSubscriptions: () => subscriptions.open.forEach((end) => end()),
  };
}

/** Reads a tool's card, so that a missing or broken one fails at start-up. */
function checkCard({ spec: { ui }, action }: Tool, cards: CardFolder | undefined): void {
  if (ui === undefined) return;
  settingUp(action.controller.className, action.name, () => {
    if (!cards) throw new TypeError(`the card "${ui}" has no folder: give mountMcp the option uiBase`);
    cards.card(ui);
  });
}

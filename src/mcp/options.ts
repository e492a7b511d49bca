import type { ActionInfo } from "../routing/table.ts";
import type { ResourceMetadata } from "./auth/metadata.ts";
import type { UiMeta } from "./cards/meta.ts";
import type { IconSpec } from "./decorators.ts";

/** A tool, a prompt or a resource, as `visible` is asked about it. */
export interface McpItem {
  /** A route that is both a tool and a resource is asked about as each. */
  readonly kind: "tool" | "prompt" | "resource";
  /** The name that clients see, such as `rooms_show`. */
  readonly name: string;
  /** The name of its toolbox. */
  readonly toolbox: string;
  /** Its entry in the route table, which has the route's `meta`. */
  readonly action: ActionInfo;
}

/** The options that the global server shares with controllers' endpoints. Durations are in milliseconds. */
export interface McpEndpointOptions {
  /** The default is the app's. */
  readonly version?: string;
  /** Declares each tool's result from its return type. Errors then carry no `structuredContent`. */
  readonly outputSchemas?: boolean;
  /** What it rejects is neither listed nor reachable for that caller. */
  readonly visible?: (item: McpItem, request: Request) => boolean | Promise<boolean>;
  /** The caller's headers that routes receive. The default is `Authorization`, `Cookie` and `X-API-Key`. */
  readonly forwardHeaders?: readonly string[];
  /** Replaces the list of response headers that results leave out, beside credentials. A name may end in `*`. */
  readonly excludedResponseHeaders?: readonly string[];
  /** Other origins whose pages may call the server. `"*"` is any. */
  readonly allowedOrigins?: readonly string[] | "*";
  /** The hosts to answer for. The default on loopback is its names and the host of `publicUrl`, and elsewhere any. */
  readonly allowedHosts?: readonly string[] | "*";
  /** The path of a route to try with the caller's credentials. A 2xx answer admits the caller. */
  readonly authProbe?: string;
  /** Admits the caller by returning true. It sees the URL and the caller's headers, and nothing of the message. */
  readonly authenticator?: (request: Request) => boolean | Promise<boolean>;
  /** Gives the OAuth protected-resource document, which tells clients where to sign in. */
  readonly resourceMetadata?: (request: Request) => ResourceMetadata | Promise<ResourceMetadata>;
  /** How long an admission is remembered. The default is one minute. */
  readonly authCacheTtl?: number;
  /** How long clients may keep lists and cards. The default is five minutes. */
  readonly cacheTtl?: number;
  /** How often a quiet stream sends a comment. The default is 15 seconds. */
  readonly keepAlive?: number;
  /** Ends each subscription stream after this long. By default none is ended. */
  readonly listenTimeout?: number;
  /** The least time between two updates of one subscription. The default is 250. */
  readonly updateDebounce?: number;
  /** The resources that one stream may watch. The default is 100. */
  readonly maxSubscriptions?: number;
  /** The size past which a tool's result is shortened. The default is 100,000. */
  readonly maxResultBytes?: number;
  /** The folder of cards and icons. */
  readonly uiBase?: string | URL;
  /** The `_meta.ui` of every card. A `.meta.json` file beside a card overrides it. */
  readonly uiMeta?: UiMeta;
  /** Seal the earlier answers of a call that asks questions. The first seals, and any of them opens. */
  readonly secrets?: readonly string[];
}

/** The options of `mountMcp`. */
export interface McpOptions extends McpEndpointOptions {
  /** The default is `/mcp`. */
  readonly path?: string;
  /** False leaves controllers' own endpoints unmounted. */
  readonly endpoints?: boolean;
  /** The default is the app's. */
  readonly name?: string;
  /** The server's icons. */
  readonly icons?: readonly IconSpec[];
  /** A string replaces the text on how to use toolboxes, and a function gets that text to build on. */
  readonly instructions?: string | ((usual: string) => string);
  /** False lists every tool, in place of the four that open toolboxes and call what is in them. */
  readonly toolProxy?: boolean;
  /** Adds `search_tools`. */
  readonly search?: boolean;
  /** Lets a proxied call name the fields of the body that it wants back. */
  readonly select?: boolean;
}

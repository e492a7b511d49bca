import { covers } from "../../auth/mod.ts";
import { JSON_TYPE } from "../../http/mod.ts";
import { publicAddress, WELL_KNOWN } from "../calls/challenge.ts";
import type { ResourceMetadata } from "../config/options.ts";
import type { McpServer } from "../server/server.ts";
import { preflight } from "./cors.ts";

const ANY_ORIGIN = { "access-control-allow-origin": "*" };

/** Serves the protected-resource document to anyone: it is how a client without a token learns where to get one. */
export function mountResourceMetadata({ mount: { pipeline, settings }, catalogue }: McpServer): void {
  const { issuers = [], audiences = [], scopes = [] } = catalogue.access ?? {};
  const declared = { authorization_servers: issuers, ...scopes.length > 0 && { scopes_supported: scopes } };
  const urls = audiences.filter((audience) => /^https?:/.test(audience));
  let hasWarned = false;

  /** Clients ask for a token for the `resource`, so it must be an audience that the schemes take. */
  function resourceAt(asked: string): string {
    const covering = urls.filter((url) => covers(url, asked)).sort((one, other) => other.length - one.length)[0];
    if (!covering && urls.length > 0 && !hasWarned) {
      hasWarned = true;
      pipeline.settings.logger.warn(
        `A client reached the MCP server at ${asked}, which is not the audience ${urls.join(" or ")}, ` +
          "and so may be unable to sign in: set publicUrl, or add that URL to the audience",
      );
    }
    return covering ?? urls.find((url) => url.endsWith(new URL(asked).pathname)) ?? asked;
  }

  pipeline.mount("GET", WELL_KNOWN + catalogue.path, async (context) => {
    const document: ResourceMetadata = { ...declared, ...await settings.resourceMetadata?.(context.request) };
    if (!document.authorization_servers?.length) {
      throw new TypeError('Cannot serve resourceMetadata: it must name an issuer in "authorization_servers"');
    }
    const [base, path] = publicAddress(context);
    const asked = base + path.slice(WELL_KNOWN.length);
    const resource = catalogue.controller ? asked : document.resource ?? resourceAt(asked);
    const json = JSON.stringify({ bearer_methods_supported: ["header"], ...document, resource });
    return new Response(json, { headers: { "content-type": JSON_TYPE, ...ANY_ORIGIN } });
  });
  pipeline.mount("OPTIONS", WELL_KNOWN + catalogue.path, (context) => preflight(context, "GET", ANY_ORIGIN));
}

import { JSON_TYPE } from "../../http/mod.ts";
import { publicAddress, WELL_KNOWN } from "../calls/authentication.ts";
import type { McpServer } from "../server/server.ts";
import { preflight } from "./cors.ts";

const ANY_ORIGIN = { "access-control-allow-origin": "*" };

/** Serves the protected-resource document to anyone: it is how a client without a token learns where to get one. */
export function mountResourceMetadata({ mount: { pipeline, settings }, catalogue }: McpServer): void {
  pipeline.mount("GET", WELL_KNOWN + catalogue.path, async (context) => {
    const document = await settings.resourceMetadata!(context.request);
    if (!document?.authorization_servers?.length) {
      throw new TypeError('Cannot serve resourceMetadata: it must name an issuer in "authorization_servers"');
    }
    const [base, path] = publicAddress(context);
    const asked = base + path.slice(WELL_KNOWN.length);
    const resource = catalogue.controller ? asked : document.resource ?? asked;
    const json = JSON.stringify({ bearer_methods_supported: ["header"], ...document, resource });
    return new Response(json, { headers: { "content-type": JSON_TYPE, ...ANY_ORIGIN } });
  });
  pipeline.mount("OPTIONS", WELL_KNOWN + catalogue.path, (context) => preflight(context, "GET", ANY_ORIGIN));
}

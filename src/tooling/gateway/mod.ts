/**
 * A gateway: offers the operations of any service that has an OpenAPI document as tools of your app.
 *
 * ```ts
 * import { createApp } from "@oribi/oribi";
 * import { fromOpenApi } from "@oribi/oribi/gateway";
 * import { mountMcp } from "@oribi/oribi/mcp";
 *
 * const git = await fromOpenApi("gitea.json", { baseUrl: "http://127.0.0.1:3001/api/v1", readOnly: true });
 * mountMcp(createApp({ name: "work", version: "1.0.0", controllers: git }), { search: true });
 * ```
 *
 * It is also a command: `deno run -A jsr:@oribi/oribi/gateway gitea.json --stdio`.
 *
 * @module
 */
import process from "node:process";

export type { AnyDecorator } from "../../controller/mod.ts";
export { fromOpenApi, type FromOpenApiOptions, type UpstreamValues } from "../../bridges/openapi/mod.ts";

if (import.meta.main) await (await import("./command.ts")).runGateway(process.argv.slice(2));

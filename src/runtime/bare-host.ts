import type { Host } from "../pipeline/host.ts";
import { asyncContext } from "./async-context.ts";

/** What `Deno.serve` and `Bun.serve` pass beside the request. */
interface ServerInfo {
  readonly remoteAddr?: { readonly hostname?: string };
  requestIP?(request: Request): { readonly address: string } | null;
}

/** The host of `app.fetch`, which a runtime calls for `export default app` and a test calls directly. */
export const bareHost: Host<ServerInfo | undefined> = {
  loopback: false,
  // Only Bun is known to check the header.
  trustsHost: !("Bun" in globalThis),
  asyncContext,
  peerAddress: (request, info) => info?.remoteAddr?.hostname ?? info?.requestIP?.(request)?.address,
  disconnectSignal: (request) => request.signal,
  onClose: () => () => {},
};

// Over stdio no request brings headers, so the caller's come from environment variables.
import { clipped } from "../protocol/json-rpc.ts";
import type { McpServer } from "../server/server.ts";

const PREFIX = "MCP_HEADER_";

/** The variable that gives a header: `MCP_HEADER_X_API_KEY` for `X-API-Key`. */
export function variableFor(header: string): string {
  return PREFIX + header.toUpperCase().replace(/\W/g, "_");
}

/** Throws for a value that no header can carry, and warns of one that nothing will read. */
export function headersFrom(environment: Readonly<Record<string, string | undefined>>, { mount }: McpServer): Headers {
  const { forwardHeaders, authenticator, visible } = mount.settings;
  const headers = new Headers();
  for (const [given, text] of Object.entries(environment)) {
    const variable = given.toUpperCase().replaceAll("-", "_");
    const value = text?.trim();
    if (!variable.startsWith(PREFIX) || !value) continue;
    const forwarded = forwardHeaders.find((header) => variableFor(header) === variable);
    const name = forwarded ?? variable.slice(PREFIX.length).toLowerCase().replaceAll("_", "-");
    try {
      headers.set(name, value);
    } catch {
      // The runtime's own message would quote the credential.
      throw new TypeError(`Cannot use ${clipped(given, 200)} as a header: give one line, in Latin-1`);
    }
    if (forwarded || authenticator || visible) continue;
    mount.pipeline.settings.logger.warn(`Routes will not get ${given}: add "${name}" to forwardHeaders`);
  }
  return headers;
}

/** Says where the credentials that a server has refused come from. */
export function credentialAdvice({ catalogue, mount }: McpServer): string {
  const headers = catalogue.access?.entry.schemes.map(({ header }) => header) ?? mount.settings.forwardHeaders;
  return `check ${[...new Set(headers.map(variableFor))].join(" or ")} in the server's environment`;
}

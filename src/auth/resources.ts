import type { Credentials } from "../core/mod.ts";

/** True if a resource's URL is the audience or lies below it, in which case OAuth clients take the one for the other. */
export function covers(audience: string, url: string): boolean {
  return `${url}/`.startsWith(audience.endsWith("/") ? audience : `${audience}/`);
}

/**
 * The audiences that a token may have. A resource of its own, such as a controller's MCP endpoint, adds its URL for
 * the schemes of the app's main resource. A forged `Host` gains nothing, since the URL must then fit an audience.
 */
export function audiencesAt(audiences: readonly string[], resource: Credentials["resource"]): string[] {
  const isInside = resource && audiences.some((audience) => covers(audience, resource.main));
  return isInside ? [...audiences, resource.url] : [...audiences];
}

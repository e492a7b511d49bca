import { HttpError } from "./errors.ts";
import { toJson } from "./json.ts";

// YAML is far slower to read than JSON, and blocks other requests meanwhile.
const MAX_YAML_BYTES = 512 * 1024;

// The library is loaded at first use, since most apps never need it.

/** Writes YAML: `@Responder("application/yaml", yamlResponder)`. */
export async function yamlResponder(value: unknown): Promise<string> {
  // Through JSON, so that both formats hold the same data.
  return await toYaml(JSON.parse(toJson(value)));
}

/** Text such as `no` or `2026-01-01` is quoted, since the many readers of YAML 1.1 would not take it for a string. */
export async function toYaml(data: unknown): Promise<string> {
  const { stringifyYaml } = await import("../yaml/mod.ts");
  return stringifyYaml(data, { compat: "yaml-1.1" });
}

/** Reads YAML: `@Parser("application/yaml", yamlParser)`. */
export async function yamlParser(text: string): Promise<unknown> {
  const { parseYamlBody } = await import("../yaml/mod.ts");
  return parseYamlBody(text);
}

/** Refuses a YAML body that is too large for a route without `maxBodyBytes`. The parser may wrap `yamlParser`. */
export function checkYamlSize({ type, parse }: { type: string; parse: unknown }, text: string): void {
  if ((parse !== yamlParser && !/yaml/i.test(type)) || new Blob([text]).size <= MAX_YAML_BYTES) return;
  throw new HttpError(413, `The body is larger than the limit of ${MAX_YAML_BYTES} bytes for YAML (maxBodyBytes)`);
}

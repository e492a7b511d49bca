import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type App, pipelineOf } from "../../core/mod.ts";
import { toYaml } from "../../http/mod.ts";
import { generateOpenApi, mountedOpenApiOptions, type OpenApiDocument } from "../../openapi/mod.ts";

/** The OpenAPI document that the app serves, as YAML. */
export async function openApiYaml(app: App): Promise<string> {
  return await toYaml(await documentOf(app));
}

export async function writeOpenApi(app: App, path: string): Promise<void> {
  const text = /\.json$/i.test(path) ? `${JSON.stringify(await documentOf(app), null, 2)}\n` : await openApiYaml(app);
  // Touching a file that has not changed would restart whatever watches it.
  if (text === await readFile(path, "utf8").catch(() => undefined)) return;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

function documentOf(app: App): Promise<OpenApiDocument> {
  return generateOpenApi(app, mountedOpenApiOptions(pipelineOf(app)));
}

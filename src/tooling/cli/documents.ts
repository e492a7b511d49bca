import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type App, engineOf } from "../../app.ts";
import { generateOpenApi, type OpenApiDocument } from "../../openapi/generate.ts";
import { mountedOpenApiOptions } from "../../openapi/mounted.ts";
import { toYaml } from "../../openapi/to-yaml.ts";

/** The OpenAPI document that the app serves, as YAML. */
export async function openApiYaml(app: App): Promise<string> {
  return toYaml(await documentOf(app));
}

export async function writeOpenApi(app: App, path: string): Promise<void> {
  const text = /\.json$/i.test(path) ? `${JSON.stringify(await documentOf(app), null, 2)}\n` : await openApiYaml(app);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

function documentOf(app: App): Promise<OpenApiDocument> {
  return generateOpenApi(app, mountedOpenApiOptions(engineOf(app)));
}

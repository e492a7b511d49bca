// The entry of a server in the MCP registry.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { App } from "../../core/mod.ts";
import { type McpServer, mountedServers, variableFor } from "../../mcp/mod.ts";
import { mountedOpenApiOptions } from "../../openapi/mod.ts";
import { readTextFile } from "../../util/mod.ts";

/** The members that are read or written here. A file can hold others, which are kept. */
interface ServerJson {
  readonly $schema?: string;
  readonly name?: unknown;
  readonly title?: unknown;
  readonly description?: unknown;
  readonly version?: unknown;
  readonly icons?: unknown;
  readonly remotes?: readonly { readonly type?: string; readonly url?: string; readonly headers?: readonly Input[] }[];
  readonly packages?: readonly {
    readonly version?: string;
    readonly transport?: { readonly type?: string };
    readonly environmentVariables?: readonly Input[];
  }[];
}

/** A header or a variable that a client asks its user for. */
interface Input {
  readonly name: string;
  readonly description?: string;
  readonly isRequired?: boolean;
  readonly isSecret?: boolean;
}

const SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const NAME = /^(?=.{3,200}$)[a-zA-Z0-9.-]+\/[\w.-]+$/;
const MAX_DESCRIPTION = 100;

/** Writes what the app knows of itself, and keeps what only the file's author does, such as the repository. */
export async function writeServerJson(app: App, file: string): Promise<void> {
  const server = mountedServers(app).find(({ catalogue }) => !catalogue.controller);
  if (!server) throw new Error("the app does not call mountMcp");
  const text = (await readTextFile(file))?.trim();
  const entry = entryFor(server, text ? parsed(text) : {});
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, `${JSON.stringify(entry, null, 2)}\n`);
}

function parsed(text: string): ServerJson {
  const value = JSON.parse(text);
  const isObject = (it: unknown) => typeof it === "object" && it !== null && !Array.isArray(it);
  const isList = (it: unknown = []) => Array.isArray(it) && it.every(isObject);
  if (isObject(value) && isList(value.remotes) && isList(value.packages)) return value;
  throw new Error('expected it to hold an object, whose "remotes" and "packages" are lists of objects');
}

function entryFor(server: McpServer, old: ServerJson): ServerJson {
  const { catalogue, mount: { pipeline, settings: { version } } } = server;
  const { publicUrl } = pipeline.settings;
  const info = mountedOpenApiOptions(pipeline);
  if (!publicUrl && !old.remotes?.length && !old.packages?.length) {
    throw new Error('clients could not find the server: give createApp a publicUrl, or list "packages" in the file');
  }
  // The registry gives the owner of a domain the names under that domain, written backwards.
  const namespace = publicUrl?.hostname.split(".").reverse().join(".");
  const name = old.name ?? (namespace && `${namespace}/${catalogue.name.replace(/[^\w.-]+/g, "-")}`);
  if (typeof name !== "string" || !NAME.test(name)) {
    throw new Error('give the file a "name" such as "com.example/rooms" or "io.github.you/rooms"');
  }
  const sentence = info?.description?.trim().split(/(?<=[.!?])\s|\n\s*\n/)[0].replace(/\s+/g, " ");
  const description = old.description ??
    [server.mount.settings.description, info?.summary, sentence].find(isDescription);
  if (!isDescription(description)) {
    throw new Error(`give the file a "description", or mountMcp one, of 1 to ${MAX_DESCRIPTION} characters`);
  }
  const icons = catalogue.icons.filter(({ src }) => src.startsWith("https:"));
  const variables = credentialsOf(server, true).map((input) => ({ ...input, name: variableFor(input.name) }));
  return {
    $schema: SCHEMA,
    ...old,
    name,
    title: old.title ?? [info?.title].find(isDescription),
    description,
    version,
    icons: old.icons ?? (icons.length > 0 ? icons : undefined),
    remotes: publicUrl ? remotesFor(server, publicUrl, old.remotes) : old.remotes,
    packages: old.packages?.map((entry) => ({
      ...entry,
      ...entry.version !== undefined && entry.version === old.version && { version },
      ...entry.transport?.type === "stdio" && { environmentVariables: merged(entry.environmentVariables, variables) },
    })),
  };
}

/** The app's own entry takes the place of the one with its URL, or else of the first that is Streamable HTTP. */
function remotesFor(server: McpServer, publicUrl: URL, old: ServerJson["remotes"] = []): ServerJson["remotes"] {
  if (publicUrl.protocol !== "https:") throw new Error(`the registry takes only HTTPS, and publicUrl is ${publicUrl}`);
  const type = "streamable-http";
  const url = publicUrl.origin + server.mount.pipeline.settings.publicPath + server.catalogue.path;
  const own = old.find((remote) => remote.url === url) ?? old.find((remote) => remote.type === type);
  const headers = merged(own?.headers, credentialsOf(server, false));
  return [{ ...own, type, url, headers }, ...old.filter((remote) => remote !== own)];
}

/** The headers of the server's schemes. Over HTTP, a client gets an OAuth token by itself. */
function credentialsOf({ catalogue: { access }, mount }: McpServer, withOAuth: boolean): Input[] {
  const { schemes = [], isPublic } = access?.entry ?? {};
  const isRequired = !isPublic && new Set(schemes.map(({ header }) => header.toLowerCase())).size === 1;
  return schemes.filter(({ header, oauth }) => header !== "Cookie" && (withOAuth || !oauth)).map((scheme) => {
    const isAuthorization = scheme.header === "Authorization";
    const form = isAuthorization ? `Write "${scheme.challenge}", a space and the credential.` : undefined;
    const description = [scheme.describe(mount.pipeline.settings).description, form].filter(Boolean).join(" ");
    return { name: scheme.header, description: description || undefined, isRequired, isSecret: true };
  });
}

/** Adds the inputs whose names are new. */
function merged(old: readonly Input[] = [], found: readonly Input[]): Input[] | undefined {
  const all = [...old];
  for (const input of found) {
    if (!all.some(({ name }) => name.toLowerCase() === input.name.toLowerCase())) all.push(input);
  }
  return all.length > 0 ? all : undefined;
}

function isDescription(text: unknown): text is string {
  return typeof text === "string" && text !== "" && [...text].length <= MAX_DESCRIPTION;
}

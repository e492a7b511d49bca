import process from "node:process";
import { parseArgs } from "node:util";
import { fromOpenApi } from "../../bridges/openapi/mod.ts";
import { createApp } from "../../controller/mod.ts";
import { mountMcp } from "../../mcp/public.ts";
import { sandbox } from "../../mcp/scripts/public.ts";
import { runCli } from "../cli/mod.ts";

const USAGE = `Usage: gateway <document> [options]

Serves an OpenAPI document, from a path or a URL, as MCP tools at /mcp.

  --base-url URL          Where the service's paths start
  --header NAME=VARIABLE  Sends a header, whose value is in that environment variable
  --include KEY           Imports only this toolbox or operation
  --exclude KEY           Leaves out this toolbox or operation
  --read-only             Imports only GET operations
  --allow-origin ORIGIN   Follows references to this origin
  --name NAME             The server's name (gateway)
  --stdio                 Serves on standard input and output
  --host HOST, --port N   Where to listen (127.0.0.1, 3000)`;

const OPTIONS = {
  "base-url": { type: "string" },
  header: { type: "string", multiple: true },
  include: { type: "string", multiple: true },
  exclude: { type: "string", multiple: true },
  "read-only": { type: "boolean" },
  "allow-origin": { type: "string", multiple: true },
  name: { type: "string", default: "gateway" },
  stdio: { type: "boolean" },
  host: { type: "string" },
  port: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

/** Serves a document with search and scripts. A mistake ends the process with one line and status 1. */
export async function runGateway(args: string[]): Promise<void> {
  try {
    const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
    if (values.help) return console.log(USAGE);
    if (positionals.length !== 1) throw new Error(USAGE);
    const controllers = await fromOpenApi(positionals[0], {
      baseUrl: values["base-url"],
      headers: Object.fromEntries((values.header ?? []).map(headerOf)),
      include: values.include,
      exclude: values.exclude,
      readOnly: values["read-only"],
      allowedOrigins: values["allow-origin"],
    });
    if (controllers.length === 0) throw new Error(`Cannot serve "${positionals[0]}": no operation was imported`);
    const app = createApp({ name: values.name, version: "1.0.0", strict: true, controllers });
    mountMcp(app, { search: true, scripts: sandbox() });
    const address = (["host", "port"] as const).flatMap((flag) => values[flag] ? `--${flag}=${values[flag]}` : []);
    await runCli(app, { args: values.stdio ? ["--stdio"] : address });
  } catch (error) {
    console.error("%s", (error as Error).message);
    process.exit(1);
  }
}

/** Other users of a machine can read a command line, so a secret comes from the environment. */
function headerOf(flag: string): [string, string] {
  const [, name, variable] = /^([\w-]+)=(\w+)$/.exec(flag) ?? [];
  if (name && process.env[variable]) return [name, process.env[variable]];
  throw new Error("Cannot use --header: give a header and a variable that is set, as in Authorization=API_TOKEN");
}

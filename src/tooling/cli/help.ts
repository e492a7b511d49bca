import type { App } from "../../core/mod.ts";
import type { ServeOptions } from "../../runtime/mod.ts";

export function helpText(app: App, { hostname = "127.0.0.1", port = 3000, workers = 1 }: ServeOptions): string {
  return `${app.name} ${app.version}

Serves the app until SIGINT or SIGTERM:
  -b, --bind HOST    The address to listen on (HOST, or ${hostname}); 0.0.0.0 admits other machines
  -p, --port PORT    The port (PORT, or ${port}); 0 takes a free one
  -w, --workers N    The processes that share the port (${workers})
      --dev          Restarts when a file is saved, keeps the description fresh, and shows type errors
      --jobs         Runs background jobs alone, and opens no port

Or serves MCP on standard input and output, until the input ends:
      --stdio [PATH] The server to serve, if not the global one; MCP_HEADER_X_API_KEY gives X-API-Key, and so on

Or does one of these, and exits:
  -r, --routes       Lists the routes
  -c, --health URL   Requests the URL, and fails unless the status is below 400
      --mcp [FILE]   Writes the description, from the source's doc comments and return types
      --docs         Prints the OpenAPI document as YAML; with --mcp, from the new description
      --file FILE    Makes --docs write a file, as JSON if its name ends in .json
      --server-json [FILE]
                     Writes the MCP registry's server.json, or brings it up to date
      --check        Reports what would trip up an MCP client, and fails if there is any
      --serve        Goes on to serve after --mcp or --docs
  -v, --version      Prints the name and version
  -h, --help         Prints this help`;
}

import { AGENTS_PAGE } from "./agents.generated.ts";

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** The manifests, settings and README of a new project, by path. */
export function projectFiles(name: string, source: string): Record<string, string> {
  return {
    "package.json": json({
      name,
      private: true,
      type: "module",
      scripts: {
        "start": "bun run main.ts",
        "dev": "NODE_ENV=development bun run main.ts --dev --docs --file openapi.yml",
        "test": "bun run gen-description && bun test",
        "gen-description": "bun run main.ts --mcp --docs --file openapi.yml",
        "gen-client": "bun run gen-description && bun --bun openapi-ts",
      },
      dependencies: { "@oribi/oribi": source, "swagger-ui-dist": "^5.36.0" },
      // The generator needs the compiler's JavaScript API.
      devDependencies: { "@hey-api/openapi-ts": "^0.99.0", "@types/node": "^26.6.12", "typescript": "^6.0.0" },
      // Otherwise swagger-ui-dist reports each install to a third party.
      scarfSettings: { enabled: false },
    }),

    "deno.json": `{
  "unstable": ["net", "no-legacy-abort"],
  "tasks": {
    "dev": "NODE_ENV=development deno run -A --env-file main.ts --dev --docs --file openapi.yml",
    "test": "deno task gen-description && deno test -A --env-file",
    "gen-description": "deno run -A --env-file main.ts --mcp --docs --file openapi.yml",
    "gen-client": "deno task gen-description && openapi-ts"
  },
  "allowScripts": { "deny": ["npm:@scarf/scarf"] },
  "fmt": { "lineWidth": 120, "exclude": ["mcp.yml", "openapi.yml", "client"] },
  "lint": { "exclude": ["client"] }
}
`,

    "openapi-ts.config.ts": `// Deno needs the extension in each import of the generated client.
export default { input: "./openapi.yml", output: { path: "client", module: { extension: ".ts" } } };
`,

    ".env": `API_KEY=${crypto.randomUUID()}\n`,

    ".gitignore": "node_modules/\n.env\n",

    "AGENTS.md": AGENTS_PAGE,

    "README.md": `# ${name}

An API for programs and agents, built on Oribi. Install its packages with \`deno install\`, or with \`npm install\` if
Oribi comes from a tarball.

- \`deno task dev\` serves it at http://127.0.0.1:3000, with its docs at \`/docs\` and its MCP server at \`/mcp\`. It
  restarts when you save, with the new comments and return types.
- \`deno task test\` checks the types and runs the specs.
- \`deno task gen-description\` writes \`mcp.yml\` and \`openapi.yml\` from the doc comments and return types.
- \`deno task gen-client\` writes a typed client for the API into \`client/\`, with Hey API's generator.
- \`bun run main.ts\` serves it in production. Deploy \`mcp.yml\` with it: the app is strict, so a result holds only
  what its return type declares, and it does not start without that file.

With Bun alone, use \`bun install\`, and \`bun run\` in place of \`deno task\`. Bun checks no types.

Settings come from the environment, or from \`.env\`: \`API_KEY\` (which clients send in \`X-API-Key\`), \`HOST\`, \`PORT\`,
\`PUBLIC_URL\` and \`NODE_ENV\` (\`development\` shows clients the stack of an error).
`,
  };
}

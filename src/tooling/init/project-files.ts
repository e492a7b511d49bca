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
        "dev": "NODE_ENV=development bun run --watch main.ts --mcp --docs --file openapi.yml --serve",
        "test": "bun run gen-description && bun test",
        "gen-description": "bun run main.ts --mcp --docs --file openapi.yml",
      },
      dependencies: { "@oribi/oribi": source, "rapidoc": "^12.3.0" },
      devDependencies: { "@types/node": "^26.6.12" },
    }),

    "deno.json": `{
  "unstable": ["net", "no-legacy-abort"],
  "tasks": {
    "dev": "NODE_ENV=development deno run -A --env-file --watch main.ts --mcp --docs --file openapi.yml --serve",
    "test": "deno task gen-description && deno test -A --env-file",
    "gen-description": "deno run -A --env-file main.ts --mcp --docs --file openapi.yml"
  },
  "fmt": { "lineWidth": 120, "exclude": ["mcp.yml", "openapi.yml"] }
}
`,

    ".env": `API_KEY=${crypto.randomUUID()}\n`,

    ".gitignore": "node_modules/\n.env\n",

    "README.md": `# ${name}

An API for programs and agents, built on Oribi. Install its packages with \`deno install\`, or with \`npm install\` if
Oribi comes from a tarball.

- \`deno task dev\` serves it at http://127.0.0.1:3000, with its docs at \`/docs\` and its MCP server at \`/mcp\`.
- \`deno task test\` checks the types and runs the specs.
- \`deno task gen-description\` writes \`mcp.yml\` and \`openapi.yml\` from the doc comments and return types.
- \`bun run main.ts\` serves it in production. Deploy \`mcp.yml\` with it: the app is strict, so a result holds only
  what its return type declares, and it does not start without that file.

With Bun alone, use \`bun install\`, and \`bun run\` in place of \`deno task\`. Bun checks no types.

Settings come from the environment, or from \`.env\`: \`API_KEY\` (which clients send in \`X-API-Key\`), \`HOST\`, \`PORT\`,
\`PUBLIC_URL\` and \`NODE_ENV\` (\`development\` shows clients the stack of an error).
`,
  };
}

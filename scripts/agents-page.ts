// Copies docs/agents.md into the starter, since the package ships no docs.

import { readFileSync, writeFileSync } from "node:fs";

const root = new URL("../", import.meta.url);
const page = readFileSync(new URL("docs/agents.md", root), "utf8");
writeFileSync(
  new URL("src/tooling/init/agents.generated.ts", root),
  `// deno-fmt-ignore-file\n// Written from docs/agents.md by \`deno task agents\`.\nexport const AGENTS_PAGE: string = ${
    JSON.stringify(page)
  };\n`,
);

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createApp } from "@oribi/oribi";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { denoPath, root, runCommand, runtime } from "../support/runtimes.ts";
import { listen } from "../support/serving.ts";
import { installSources, linkDependencies, sourcePaths, writeFiles } from "./projects.ts";

// Every type here is known only through the package's own types, or through the project's settings.
const MAIN = `import { Base, Controller, createApp, Get, redirect, reply, type Static, t } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";
import type { Room } from "@models/room.ts";

const Job = t.Object({ done: t.Boolean() });

/**
 * Meeting rooms.
 *
 * Größe and €.
 */
@Base("/rooms")
class Rooms extends Controller<{ room: Room }> {
  /**
   * Shows a room.
   * @param id The room's id,
   *   from the list
   */
  @Get("/:id")
  show({ id }: { id: string }) {
    if (id === "old") return redirect("/");
    return id ? this.services.room : reply(202, { done: false } as Static<typeof Job>);
  }
}

await runCli(createApp({ name: "rooms", version: "1.0.0", controllers: [Rooms], services: { room: { name: null } } }));
`;
const FILES = {
  "main.ts": MAIN,
  "models/room.ts":
    "export interface Room {\n  /**\n   * On the door,\n   * if any.\n   */\n  name: string | null;\n}\n",
};
const TYPESCRIPT = { "content-type": "text/typescript" };
const IMPORTS = { "@models/": "./models/" };
const EXPECTED = {
  version: 1,
  controllers: {
    rooms: {
      doc: "Meeting rooms.\n\nGröße and €.",
      methods: {
        show: {
          doc: "Shows a room.",
          params: { id: "The room's id,\nfrom the list" },
          returns: [
            { kind: "value", schema: { $ref: "#/types/Room" } },
            { kind: "redirect" },
            {
              kind: "value",
              status: 202,
              schema: { type: "object", properties: { done: { type: "boolean" } }, required: ["done"] },
            },
          ],
        },
      },
    },
  },
  types: {
    Room: {
      type: "object",
      properties: { name: { type: ["string", "null"], description: "On the door,\nif any." } },
      required: ["name"],
    },
  },
};

async function assertDescribed(folder, which, env = {}) {
  const command = runCommand(which, "main.ts", "--mcp", "out/mcp.json", "--check");
  const { code, stdout, stderr } = await run(command, { cwd: folder, env });
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /No problems/);
  assert.doesNotMatch(stderr, /Cannot/);
  // As text, since the order must be the same everywhere too.
  assert.equal(readFileSync(join(folder, "out/mcp.json"), "utf8"), `${JSON.stringify(EXPECTED, null, 2)}\n`);
}

/** Where a project that this starter writes gets Oribi from. */
async function starterSource(folder, starter, env = {}) {
  const { code, stderr } = await run(runCommand(runtime, starter, "new"), { cwd: folder, env });
  assert.equal(code, 0, stderr);
  return JSON.parse(readFileSync(join(folder, "new/package.json"), "utf8")).dependencies["@oribi/oribi"];
}

// Deno runs no TypeScript from node_modules, Bun has no cache for JSR, and packing is too slow to do twice.
if (runtime === "bun") {
  test("installed as sources, with a loose tsconfig.json and files saved with a BOM and CRLF", async (t) => {
    const folder = tempDir(t);
    installSources(folder);
    const tsconfig =
      `{\n// Loose\n"compilerOptions": { "strict": false, "paths": { "@models/*": ["./models/*"] } },\n}`;
    const files = Object.entries({ ...FILES, "tsconfig.json": tsconfig })
      .map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
    writeFiles(folder, Object.fromEntries(files));
    await assertDescribed(folder, "bun");
  });

  test("with the package's files moved and renamed, results, the command line and the starter work", async (t) => {
    const folder = tempDir(t);
    installSources(folder);
    const installed = join(folder, "node_modules/@oribi/oribi");
    const rename = (text) => text.replace(/\b(results|sse|source-tools)\.ts/g, "moved-$1.ts");
    for (const path of sourcePaths()) {
      renameSync(join(installed, path), join(installed, rename(path)));
      writeFileSync(join(installed, rename(path)), rename(readFileSync(join(root, path), "utf8")));
    }
    // One folder deeper.
    mkdirSync(join(installed, "lib"));
    renameSync(join(installed, "src"), join(installed, "lib/src"));
    for (const path of ["package.json", "mod.ts"]) {
      const text = readFileSync(join(installed, path), "utf8");
      writeFileSync(join(installed, path), text.replaceAll('"./src/', '"./lib/src/'));
    }
    writeFiles(folder, { ...FILES, "tsconfig.json": { compilerOptions: { paths: { "@models/*": ["./models/*"] } } } });
    await assertDescribed(folder, "bun");
    assert.equal(await starterSource(folder, Bun.resolveSync("@oribi/oribi/init", folder)), `file:${installed}`);
  });
} else {
  test("imported from JSR", async (t) => {
    const folder = tempDir(t);
    linkDependencies(folder);
    const imports = { ...IMPORTS, "@oribi/oribi": "jsr:@oribi/oribi" };
    writeFiles(folder, { ...FILES, "deno.json": { imports } });
    const env = { JSR_URL: await listen(t, registry()), DENO_DIR: tempDir(t) };
    await assertDescribed(folder, "deno", env);
    assert.match(await starterSource(folder, "jsr:@oribi/oribi/init", env), /^jsr:\^\d+\.\d+\.\d+$/);
  });

  test("installed as JavaScript with declarations, with an import map and no tsconfig.json", async (t) => {
    const folder = tempDir(t);
    linkDependencies(folder);
    const [tarball, target] = [join(folder, "oribi.tgz"), join(folder, "node_modules/@oribi/oribi")];
    mkdirSync(target, { recursive: true });
    for (
      const command of [
        [denoPath, "pack", "--config", "jsr.json", "--allow-dirty", "--output", tarball],
        ["tar", "-xzf", tarball, "--strip-components=1", "-C", target],
      ]
    ) {
      const { code, stderr } = await run(command);
      assert.equal(code, 0, stderr);
    }
    writeFiles(folder, { ...FILES, "deno.jsonc": `// Imports\n${JSON.stringify({ imports: IMPORTS })}` });
    await assertDescribed(folder, "deno");
  });
}

/** Serves this checkout as JSR would once it is published, with its imports of npm packages spelt out. */
function registry() {
  const { name, version, exports, imports } = JSON.parse(readFileSync(join(root, "jsr.json"), "utf8"));
  const published = (path) =>
    readFileSync(join(root, path), "utf8").replace(
      /(from |import\()"((?:@[\w-]+\/)?\w[\w.-]*)(?=[/"])/g,
      (whole, keyword, dependency) => dependency in imports ? `${keyword}"${imports[dependency]}` : whole,
    );
  const files = new Map(sourcePaths().map((path) => [`/${path}`, published(path)]));
  const manifest = Object.fromEntries([...files].map(([path, text]) => [
    path,
    { size: new Blob([text]).size, checksum: `sha256-${createHash("sha256").update(text).digest("hex")}` },
  ]));
  const app = createApp({ name: "registry", version: "1.0.0", controllers: [] });
  app.handle("GET", `/${name}/meta.json`, () => Response.json({ versions: { [version]: {} } }));
  app.handle("GET", `/${name}/${version}_meta.json`, () => Response.json({ exports, manifest }));
  for (const [path, text] of files) {
    app.handle("GET", `/${name}/${version}${path}`, () => new Response(text, { headers: TYPESCRIPT }));
  }
  return app;
}

import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";

test("an app that has rapidoc keeps its page, also beside an old Swagger UI", async (context) => {
  // A copy of Oribi outside the checkout, where it finds only the packages that this project has.
  const project = tempDir(context);
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const packages = [...Object.keys(manifest.dependencies), "rapidoc"];
  for (const path of manifest.files) cpSync(join(root, path), join(project, path), { recursive: true });
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module", dependencies: manifest.dependencies }));
  for (const name of packages) {
    const link = join(project, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(join(root, "node_modules", name)), link);
  }
  // Versions that cannot show OpenAPI 3.1 have no oauth2-redirect.js.
  const old = join(project, "node_modules/swagger-ui-dist");
  mkdirSync(old);
  for (const name of ["package.json", "swagger-ui-bundle.js", "swagger-ui.css"]) writeFileSync(join(old, name), "{}");

  writeFileSync(
    join(project, "main.ts"),
    `import { createApp } from "./mod.ts";
    import { mountOpenApi } from "./src/openapi/public.ts";
    const description = { version: 1, controllers: {}, types: {} };
    const app = createApp({ name: "old", version: "1", controllers: [], description });
    mountOpenApi(app);
    const get = async (path) => await (await app.fetch(new Request("http://localhost" + path))).text();
    console.log((await get("/docs")).includes("<rapi-doc "), (await get("/docs/viewer.js")).includes("rapi-doc"));`,
  );
  const { stdout, stderr } = await run(runCommand(runtime, "main.ts"), { cwd: project });
  assert.equal(stdout, "true true\n", stderr);
});

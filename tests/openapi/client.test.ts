import { copyFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createClient } from "@hey-api/openapi-ts";
import openapiTypeScript, { astToString } from "openapi-typescript";
import ts from "typescript";
import { createRoomsApp } from "../../examples/rooms/app.ts";
import { assert } from "../assert.ts";
import { run, tempDir } from "../support/processes.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";
import { listen } from "../support/serving.ts";

/** By the name of the program in `fixtures/clients` that uses what each one writes. */
const GENERATORS = {
  "openapi-fetch": async (document, folder) =>
    writeFileSync(join(folder, "api.d.ts"), astToString(await openapiTypeScript(document))),
  "hey-api": (document, folder) =>
    createClient({
      input: document,
      output: { path: join(folder, "api"), module: { extension: ".ts" } },
      logs: { level: "silent", file: false },
    }),
};

function typeErrorsIn(file: string): string[] {
  const options = { strict: true, noEmit: true, skipLibCheck: true, allowImportingTsExtensions: true, types: [] };
  return ts.getPreEmitDiagnostics(ts.createProgram([file], options))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
}

for (const [name, generate] of Object.entries(GENERATORS)) {
  test(`a generated ${name} client type-checks, and calls every operation of the example`, async (context) => {
    const succeeded = new Set();
    const noteSuccess = async (request, next, context) => {
      const response = await next();
      const ofTask = /^\/tasks\/[^/]+(.*)/.exec(context.url.pathname);
      const path = context.action?.path.replace(/:(\w+)/g, "{$1}") ?? (ofTask && `/tasks/{id}${ofTask[1]}`);
      if (path && response.ok) succeeded.add(`${request.method.toLowerCase()} ${path}`);
      return response;
    };
    const app = createRoomsApp({ apiKey: "key", secret: "s".repeat(40), middleware: [noteSuccess] });
    const url = await listen(context, app);
    const document = await (await fetch(`${url}/openapi.json`)).json();

    const folder = tempDir(context);
    const [client, main] = [join(folder, "client.ts"), join(folder, "main.js")];
    symlinkSync(join(root, "node_modules"), join(folder, "node_modules"), "junction");
    writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
    await generate(structuredClone(document), folder);
    copyFileSync(new URL(`./fixtures/clients/${name}.ts`, import.meta.url), client);
    assert.deepEqual(typeErrorsIn(client), []);

    writeFileSync(main, `import { use } from "./client.ts";\nconsole.log(JSON.stringify(await use("${url}")));`);
    const { stdout, stderr } = await run(runCommand(runtime, main), { cwd: folder });
    assert.ok(stdout, stderr);
    assert.deepEqual(JSON.parse(stdout), {
      rooms: [["Yew"], "1", 6],
      photo: ["image/png", "png"],
      abilities: [["lights", "blinds"], { level: 60 }],
      refused: 401,
      clashesWithOwn: true,
      bookings: [null, "string", ["Review"]],
    });

    // Neither client can open a WebSocket.
    const operations = Object.entries(document.paths).flatMap(([path, verbs]) =>
      Object.keys(verbs).filter((verb) => !verbs[verb].responses[101]).map((verb) => `${verb} ${path}`)
    );
    assert.deepEqual([...succeeded].sort(), operations.sort());
  });
}

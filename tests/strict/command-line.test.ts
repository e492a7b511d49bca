import { test } from "node:test";
import { assert } from "../assert.ts";
import { findingsOf, project } from "../check/support.ts";
import { startCommand } from "../support/processes.ts";
import { runCommand, runtime } from "../support/runtimes.ts";

const main = (strict) =>
  `import { Base, Before, Controller, createApp, Get, t } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";

const row = { name: "Ada", hash: "secret" };

@Base("/users")
class Users extends Controller {
  @Get("/:id", { params: { idd: t.Optional(t.Integer()) } })
  show(): { name: string } {
    return row;
  }

  @Get("/:user_id/cards", { params: { userId: t.Integer(), page: t.Integer() } })
  cards(): void {}

  @Get("/:id/both", { params: { id: t.String(), ids: t.Array(t.String()) } })
  both(): void {}

  @Before({ only: ["filtered"], params: { id: t.Integer() } })
  find(): void {}

  @Get("/:id/filtered", { params: { ids: t.Array(t.String()) } })
  filtered(): void {}
}

await runCli(createApp({ name: "users", version: "1.0.0", strict: ${strict}, controllers: [Users] }));
`;

test("--check fails on a result that holds more than its type, and on a near-miss of a path param", async (t) => {
  const { write, cli } = project(t);
  write(main(false));
  const { code, stdout } = await cli("--mcp", "--check");
  const found = findingsOf(stdout, main(false)).map(({ at, rule, message }) => [at, rule, /".*?"/.exec(message)[0]]);
  assert.deepEqual(found, [
    ["show(): { name: string } {", "param", '"idd"'],
    ["return row;", "source", '"hash"'],
    ["cards(): void {}", "param", '"userId"'],
  ]);
  assert.equal(code, 1);
});

test("a strict app does not start without its description, which --mcp --serve writes first", async (t) => {
  const { folder, write, cli } = project(t);
  write(main(true));
  const { code, stderr } = await cli("--port", "0");
  assert.match(stderr, /^Cannot serve Users\.show in a strict app: .*--mcp\)\n$/m);
  assert.equal(code, 1);

  for (const flags of [["--mcp", "--serve"], []]) {
    const { url, stop } = await startCommand(runCommand(runtime, "main.ts", ...flags), { cwd: folder });
    t.after(stop);
    assert.deepEqual(await (await fetch(`${url}/users/1`)).json(), { name: "Ada" });
  }
});

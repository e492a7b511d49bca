import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { assert } from "../assert.ts";
import { root, runCommand, runtime } from "../support/runtimes.ts";

const runs = Number(process.env.FUZZ_RUNS ?? 200);

// In a process of its own, where the caps count nothing else and a parser that hangs can be stopped.
test("odd and long input gets a right answer or a refusal, within a cap on time and memory", () => {
  const [program, ...args] = runCommand(runtime, "tests/fuzz/parsers.ts", String(runs), process.env.FUZZ_SEED ?? "1");
  const options = { cwd: root, encoding: "utf8", timeout: 1000 * runs, killSignal: "SIGKILL" };
  const { status, stdout, stderr } = spawnSync(program, args, options);
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout, /JSON-RPC: passed/);
});

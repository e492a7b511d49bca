import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { assert } from "../assert.ts";
import { run } from "../support/processes.ts";
import { denoPath, root } from "../support/runtimes.ts";

/** Text of the TypeScript compiler that survives minifying. */
export const COMPILER_TEXT = "Generates an event trace and a list of types";

/** Runs a command that must succeed, and gives what it printed. */
export async function succeed(command: readonly string[], cwd: string, env = {}) {
  const { code, stdout, stderr } = await run(command, { cwd, env });
  assert.equal(code, 0, `${command.join(" ")}\n${stdout}${stderr}`);
  return stdout + stderr;
}

/** Packs the checkout into a folder. */
export async function pack(folder: string) {
  const tarball = join(folder, "oribi.tgz");
  await succeed([denoPath, "task", "pack", tarball], root);
  return tarball;
}

/** Sends one request in the form of 2025-11-25, and gives its result. */
export async function mcp(url: string, method: string, params = {}, headers = {}) {
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json", "mcp-protocol-version": "2025-11-25", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  const { result, error } = await response.json();
  assert.equal(error, undefined);
  return result;
}

/** Starts an app with `--stdio`, and gives what a script answers there. */
export async function scriptOverStdio([command, ...args]: readonly string[], cwd: string, code: string) {
  const client = new Client({ name: "test", version: "1" });
  const env = process.env as Record<string, string>;
  await client.connect(new StdioClientTransport({ command, args: [...args, "--stdio"], cwd, env, stderr: "ignore" }));
  try {
    const { content } = await client.callTool({ name: "run_read_only_script", arguments: { code } });
    return (content[0] as { text: string }).text;
  } finally {
    await client.close();
  }
}

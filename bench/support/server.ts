import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../tests/support/processes.ts";
import { root, runCommand, type Runtime } from "../../tests/support/runtimes.ts";

export interface Server {
  readonly url: string;
  /** When the process was spawned, by `performance.now()`. */
  readonly spawnedAt: number;
  /** Resident memory in MiB: now, or the most so far. */
  memory(kind: "VmRSS" | "VmHWM"): number;
  /** The processor time that it has used, in milliseconds and in steps of ten. */
  cpuTime(): number;
  stop(): Promise<unknown>;
}

/** Starts one of `bench/servers` on the first core, and waits until it accepts connections. */
export async function startServer(
  runtime: Runtime,
  name: string,
  env: Record<string, string> = {},
  checkout: string = root,
): Promise<Server> {
  const port = await freePort();
  const spawnedAt = performance.now();
  const child = spawn("taskset", ["-c", "0", ...runCommand(runtime, join(checkout, `bench/servers/${name}.ts`))], {
    cwd: checkout,
    env: { ...process.env, NODE_ENV: "production", PORT: String(port), ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let complaints = "";
  child.stderr.on("data", (text) => complaints += text);
  const closed = once(child, "close");
  while (!await accepts(port)) {
    if (child.exitCode !== null) throw new Error(`Cannot start ${name} on ${runtime}: ${complaints}`);
    await sleep(2);
  }
  return {
    url: `http://127.0.0.1:${port}`,
    spawnedAt,
    memory: (kind) =>
      Number(readFileSync(`/proc/${child.pid}/status`, "utf8").split(`${kind}:`)[1].split("kB")[0]) / 1024,
    cpuTime() {
      const [user, system] = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
      return 10 * (Number(user) + Number(system));
    },
    stop() {
      child.kill("SIGKILL");
      return closed;
    },
  };
}

/** Runs some work on a server that is stopped afterwards, however the work ends. */
export async function withServer<Result>(
  starting: Promise<Server>,
  work: (server: Server) => Promise<Result>,
): Promise<Result> {
  const server = await starting;
  try {
    return await work(server);
  } finally {
    await server.stop();
  }
}

function accepts(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect").then(() => true, () => false).finally(() => socket.destroy());
}

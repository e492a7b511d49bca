import type { Exit } from "./process.ts";

/** Tells a worker which port to share. */
export const WORKER_PORT = "ORIBI_WORKER_PORT";

/** The port, if this process is a worker. Programs that a worker runs inherit the variable, but not its channel. */
export function assignedPort(): number | undefined {
  return process.send && process.env[WORKER_PORT] ? Number(process.env[WORKER_PORT]) : undefined;
}

/** Reports to the supervisor, and ends this process when the supervisor is gone. */
export function work(exit: Exit): void {
  process.on("disconnect", () => exit());
  process.send!("listening", (error: Error | null) => error && exit());
}

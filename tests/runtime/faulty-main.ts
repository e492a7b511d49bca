import { setTimeout as sleep } from "node:timers/promises";
import { createApp } from "@oribi/oribi";
import { runCli } from "@oribi/oribi/cli";

const { OWN_LISTENER, BROKEN_LOGGER } = process.env;

function error(_format: unknown, message: unknown, cause: unknown): void {
  if (BROKEN_LOGGER) throw new Error("The logger is broken");
  console.log(`logged: ${message} ${(cause as Error).message}`);
}

function fail(): never {
  throw new Error("Stray");
}

const faults: Record<string, () => unknown> = {
  rejection: () => Promise.resolve().then(fail),
  timer: () => setTimeout(fail),
  listener: () => AbortSignal.timeout(1).addEventListener("abort", fail),
};

const app = createApp({ name: "faulty", version: "1.0.0", controllers: [], logger: { ...console, error } });
app.handle("GET", "/:fault", async (request) => {
  faults[new URL(request.url).pathname.slice(1)]();
  await sleep(200);
  return new Response(String(process.pid));
});

if (OWN_LISTENER === "error") addEventListener("error", (event) => event.preventDefault());
else if (OWN_LISTENER) process.on(OWN_LISTENER, () => {});

await runCli(app, { onClose: () => console.log(`onClose: ${process.pid}`) });

import type { Pipeline } from "../core/mod.ts";
import { BunAdapter } from "./bun.ts";
import { DenoAdapter } from "./deno.ts";
import type { Listener, ListeningAdapter } from "./listening-adapter.ts";
import { ServeError, type Server, type ServeSettings, urlOf } from "./options.ts";

const REASONS: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is in use",
  EACCES: "this user may not use that port",
  EADDRNOTAVAIL: "this machine has no such address",
};

/** Serves from this process. */
export function listen(
  pipeline: Pipeline,
  settings: ServeSettings,
  { sharePort }: { sharePort: boolean } = { sharePort: false },
): Server & { readonly port: number } {
  const adapter = "Bun" in globalThis ? new BunAdapter(pipeline, settings) : new DenoAdapter(pipeline, settings);
  let listener: Listener;
  try {
    listener = adapter.listen(sharePort);
  } catch (cause) {
    const { code = "", message } = cause as Error & { code?: string };
    throw new ServeError(`Cannot listen on ${urlOf(settings, settings.port)}: ${REASONS[code] ?? message}`, { cause });
  }
  let closed: Promise<void> | undefined;
  return {
    url: urlOf(settings, listener.port),
    port: listener.port,
    close: () => closed ??= close(adapter, listener, settings.shutdownTimeout),
  };
}

async function close(adapter: ListeningAdapter<unknown>, listener: Listener, timeout: number): Promise<void> {
  const deadline = Promise.withResolvers<"late">();
  const timer = setTimeout(deadline.resolve, timeout, "late");
  const finished = Promise.all([listener.drain(), adapter.close()]);
  if (await Promise.race([finished, deadline.promise]) === "late") listener.cut();
  clearTimeout(timer);
}

import { type Pipeline, type Service, servicesOf, shutdownDelayOf } from "../core/mod.ts";
import { BunAdapter } from "./bun.ts";
import { DenoAdapter } from "./deno.ts";
import type { Listener, ListeningAdapter } from "./listening-adapter.ts";
import { ServeError, type Server, type ServeSettings, urlOf } from "./options.ts";

const REASONS: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is in use",
  EACCES: "this user may not use that port",
  EADDRNOTAVAIL: "this machine has no such address",
};

/** Serves from this process. A worker shares its port, and a trial only shows that the port is free. */
export function listen(
  pipeline: Pipeline,
  settings: ServeSettings,
  role: "server" | "worker" | "trial" = "server",
): Server & { readonly port: number } {
  const adapter = "Bun" in globalThis ? new BunAdapter(pipeline, settings) : new DenoAdapter(pipeline, settings);
  let listener: Listener;
  try {
    listener = adapter.listen(role === "worker");
  } catch (cause) {
    const { code = "", message } = cause as Error & { code?: string };
    throw new ServeError(`Cannot listen on ${urlOf(settings, settings.port)}: ${REASONS[code] ?? message}`, { cause });
  }
  const delay = () => role === "trial" ? 0 : shutdownDelayOf(pipeline, role === "worker");
  const services = role === "trial" ? [] : servicesOf(pipeline.settings);
  let closed: Promise<void> | undefined;
  return {
    url: urlOf(settings, listener.port),
    port: listener.port,
    close: () => closed ??= close(adapter, listener, delay(), settings.shutdownTimeout, services),
  };
}

async function close(
  adapter: ListeningAdapter<unknown>,
  listener: Listener,
  delay: number,
  timeout: number,
  services: readonly Service[],
): Promise<void> {
  // Fails readiness, and has each answer end its connection, so that none is in use when the port closes.
  adapter.closing = true;
  for (const service of services) service.closing?.();
  if (delay > 0) await new Promise((resolve) => setTimeout(resolve, delay));
  const endsAt = Date.now() + timeout;
  const deadline = Promise.withResolvers<"late">();
  const timer = setTimeout(deadline.resolve, timeout, "late");
  const finished = Promise.all([listener.drain(), adapter.close()]);
  if (await Promise.race([finished, deadline.promise]) === "late") listener.cut();
  clearTimeout(timer);
  // After the requests, which may still queue a job or wait for one.
  await Promise.all(services.map((service) => service.stop?.(Math.max(0, endsAt - Date.now()))));
}

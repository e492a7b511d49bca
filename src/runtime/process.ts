import { logError, type Logger } from "../util/mod.ts";

declare const Deno: { readonly build: { readonly standalone: boolean } };
declare const Bun: { readonly main: string };

/** True in a binary from `deno compile` or `bun build --compile`. */
export function isCompiled(): boolean {
  return "Bun" in globalThis ? /^(\/\$bunfs|B:[\\/]~BUN)[\\/]/.test(Bun.main) : Deno.build.standalone;
}

/** Cleans up and ends the process, with status 1 if any call said that it `failed`. */
export type Exit = (failed?: boolean) => void;

/** Exits on SIGINT or SIGTERM. It cleans up once: a task runner passes on a signal that all receive. */
export function exitOnSignal(cleanUp: () => Promise<unknown>): Exit {
  let started = false;
  let status = 0;
  const exit: Exit = (failed) => {
    if (failed) status = 1;
    if (started) return;
    started = true;
    cleanUp().then(() => process.exit(status), (error) => {
      console.error(error);
      process.exit(1);
    });
  };
  process.on("SIGINT", () => exit()).on("SIGTERM", () => exit());
  return exit;
}

/** Exits after an error that nothing caught, where the runtime would end the process in the middle of its requests. */
export function exitOnUncaught(exit: Exit, logger: Logger): void {
  // On Deno, a program can also handle an error by cancelling this event.
  let cancelled = false;
  addEventListener("error", (event) => void (cancelled = event.defaultPrevented));

  // Deno reports a rejection that has no listener as an uncaught exception. Bun does not.
  for (const event of "Bun" in globalThis ? ["uncaughtException", "unhandledRejection"] : ["uncaughtException"]) {
    (process as NodeJS.EventEmitter).prependListener(event, (error: unknown) => {
      // A program with a listener of its own has chosen what happens.
      if (cancelled || process.listenerCount(event) > 1) return void (cancelled = false);
      exit(true);
      try {
        logError(logger, "Closing after an uncaught error", error);
      } catch {
        // Throwing from here would end the process at once.
        console.error(error);
      }
    });
  }
}

import { realpathSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import process from "node:process";
import type ts from "typescript";
import type { Description } from "../../core/mod.ts";
import { exitOnSignal } from "../../runtime/mod.ts";
import { Compiler, describeProgram, formatPlace, saveDescription, toPath } from "../describe/mod.ts";
import type { Made, Outline } from "../outline/mod.ts";
import { type Command, ownCommand } from "./command.ts";
import { ServerProcess } from "./server-process.ts";
import { showTypeErrors } from "./type-errors.ts";
import { Watcher } from "./watcher.ts";

/** These change when a package is installed, or say how the runtime runs. */
const PROJECT_FILES = ["package.json", "deno.lock", "bun.lock", "package-lock.json", "pnpm-lock.yaml", "bunfig.toml"];

/**
 * Runs this program again after each change, with these variables added, and gives it a description of its source.
 * Only a signal ends the loop, and with it the process.
 */
export async function runDevLoop(variables: Record<string, string>): Promise<never> {
  const command = ownCommand();
  return await new Loop({ ...command, env: { ...command.env, ...variables } }).run();
}

class Loop {
  readonly #command: Command;
  readonly #watcher = new Watcher();
  readonly #compiler: Compiler;
  #server: ServerProcess | undefined;
  #port: number | undefined;
  #hadErrors = false;
  #isClosing = false;

  constructor(command: Command) {
    const entry = realpathSync(process.argv[1]);
    this.#command = command;
    this.#compiler = new Compiler(entry, this.#watcher.sys);
    const others = PROJECT_FILES.map((name) => join(process.cwd(), name));
    for (const file of [entry, ...command.envFiles, ...others]) this.#watcher.add(file.replaceAll("\\", "/"));
  }

  async run(): Promise<never> {
    exitOnSignal(async () => {
      this.#isClosing = true;
      await this.#server?.stop();
    });
    // The app was made in this process too. A timer of its own that fails here must not end the loop.
    process.on("uncaughtException", console.error).on("unhandledRejection", (reason) => console.error(reason));

    for (let changed: string[] = []; !this.#isClosing;) {
      const round = this.#round(changed);
      await this.#watcher.untilChanged();
      // The old server goes first, since it may hold a lock as well as the port.
      [changed] = await Promise.all([this.#watcher.settle(), this.#server!.stop(), round]);
      this.#compiler.forget(changed);
      const [file] = changed.filter(isAbsolute);
      say(file ? `Restarting: ${relative(".", file)} changed` : "Restarting");
    }
    return new Promise(() => {});
  }

  /** Starts a server, describes it, and then checks the types. It ends early if the server is stopped. */
  async #round(changed: readonly string[]): Promise<void> {
    const made = Promise.withResolvers<Made | undefined>();
    const started = Promise.withResolvers<void>();
    const server = this.#server = new ServerProcess(this.#command, (report) => {
      if (report?.dev === "made") made.resolve(report);
      if (report?.dev !== "listening") return;
      this.#port = report.port;
      started.resolve();
    });
    server.ended.then((cause) => {
      if (!server.wasStopped && cause !== "SIGINT") say(`The server ended with ${cause}. Waiting for a change`);
      made.resolve(undefined);
      started.resolve();
    });
    const isOutdated = () => server.wasStopped || this.#watcher.hasChanged();

    try {
      // The server loads the same files meanwhile.
      const program = this.#compiler.compile();
      program.getTypeChecker();
      const app = await made.promise;
      if (app && !server.wasStopped) {
        const description = app.outline && describe(program, app.outline);
        // After a save in between, the description and the server may be of different source.
        if (isOutdated()) return;
        if (description && app.file) await saveDescription(description, toPath(app.file));
        server.send({ dev: "go", description, port: this.#port });
      }
      await started.promise;
      if (!server.wasStopped) await this.#checkTypes(changed, isOutdated);
    } catch (error) {
      say(`${(error as Error).message}\nWaiting for a change`);
      await server.stop();
    }
  }

  async #checkTypes(changed: readonly string[], isOutdated: () => boolean): Promise<void> {
    // A description is always read strictly, but errors are as strict as the project says.
    const program = this.#compiler.compile(({ strict = true, strictNullChecks = strict }) => ({
      strict,
      strictNullChecks,
    }));
    const count = await showTypeErrors(program, changed, isOutdated);
    if (count === undefined) return;
    if (count > 0) say(count === 1 ? "1 type error" : `${count} type errors`);
    else if (this.#hadErrors) say("No type errors");
    this.#hadErrors = count > 0;
  }
}

function describe(program: ts.Program, outline: Outline): Description {
  const { description, warnings } = describeProgram(program, outline);
  for (const { place, message } of warnings) say(place ? `${formatPlace(place)}: ${message}` : message);
  return description;
}

function say(text: string): void {
  console.error("%s", text);
}

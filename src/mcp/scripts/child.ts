import type { createEngine, Engine, EngineParts } from "./engine.ts";

/** The first line that a child is sent. */
export interface Setup {
  /** The source of `createEngine`. */
  readonly engine: string;
  /** The source of `guest`. */
  readonly guest: string;
  /** The source of the function that loads QuickJS, with the WebAssembly inside it. */
  readonly quickJs: string;
  readonly memoryBytes: number;
  readonly timeout: number;
  readonly maxMessageBytes: number;
  readonly maxLogLength: number;
}

/** Why a child stopped working on a script. `done` says only that nothing is left to run. */
export type Ending = "done" | "timeout" | "memory" | "stack" | "size" | "crash";

/**
 * The program of a child process. It is given as text on the command line, and all else comes on standard input, so it
 * reads no file and works however the package was installed. It can use nothing from outside its own body.
 *
 * A message is a line of fields with tabs between them, and no field has a raw tab or line break.
 *
 * - In: the `Setup`, and then for each script `run, code` and any number of `reply, id, json`.
 * - Out: `ready` once, and then for each script what `guest` sends and `end, Ending, bytes of memory, stack`.
 */
export async function child(): Promise<void> {
  const { readSync, writeSync } = process.getBuiltinModule("node:fs");
  const { Buffer } = process.getBuiltinModule("node:buffer");
  const chunk = Buffer.alloc(65_536);
  const decoder = new TextDecoder();
  const lines: string[] = [];
  let partial = "";

  function read(): string {
    while (lines.length === 0) {
      const length = readSync(0, chunk);
      if (length === 0) process.exit();
      const parts = decoder.decode(chunk.subarray(0, length), { stream: true }).split("\n");
      parts[0] = partial + parts[0];
      partial = parts.pop()!;
      lines.push(...parts);
    }
    return lines.shift()!;
  }

  function write(...fields: string[]): void {
    const bytes = Buffer.from(`${fields.join("\t")}\n`);
    for (let at = 0; at < bytes.length;) at += writeSync(1, bytes, at);
  }

  /** This thread may be stuck in a loop when the server is killed, so another one watches for that. */
  function startWatchdog(): Promise<unknown> {
    const source = `setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 200);
      postMessage("watching");`;
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
    return new Promise((resolve, reject) => Object.assign(worker, { onmessage: resolve, onerror: reject }));
  }

  /** Hides the runtime from Emscripten, which would reach for its files, and compiles the WebAssembly only once. */
  function loaderOf(source: string): EngineParts["load"] {
    let compiled: WebAssembly.Module | undefined;
    const instantiate = (bytes: BufferSource, imports: WebAssembly.Imports) => ({
      instance: new WebAssembly.Instance(compiled ??= new WebAssembly.Module(bytes), imports),
    });
    // Only with `.url`, since the WebAssembly is text in this source too, and its messages name `import.meta`.
    const scope = new Function("globalThis", "WebAssembly", `return ${source.replaceAll("import.meta.url", '""')}`);
    return scope({}, Object.create(WebAssembly, { instantiate: { value: instantiate } }));
  }

  function run(engine: Engine, code: string): [ending: Ending, stack?: string] {
    const deadline = performance.now() + setup.timeout;
    let ending: [Ending, string?] | undefined;
    let unanswered = 0;
    let logRoom = setup.maxLogLength;
    const stop = (...how: [Ending, string?]): never => {
      ending = how;
      throw new Error("Stopped");
    };
    const tick = () => void (performance.now() > deadline && stop("timeout", engine.stack()));

    function send(parts: string[]): void {
      const [kind] = parts;
      if (kind === "log") {
        if (logRoom <= 0) return;
        const text = String(JSON.parse(parts[1]));
        write(kind, JSON.stringify(text.slice(0, logRoom)));
        if ((logRoom -= text.length + 3) <= 0) write(kind, '"(The log is full, and the rest is left out.)"');
        return;
      }
      if (Buffer.byteLength(parts.join("\t")) > setup.maxMessageBytes) stop("size", engine.stack());
      if (kind === "throw" && engine.isOutOfMemory()) stop("memory", String(JSON.parse(parts[2])));
      if (parts.some((part) => /[\t\n]/.test(part))) stop("crash");
      write(...parts);
      if (kind === "call") unanswered++;
      if (kind === "throw") stop("done");
    }

    try {
      engine.start(code, { send, tick });
      // Calls that the script did not await are finished too, as is what follows from them.
      for (; unanswered > 0; unanswered--) {
        const [, id, json] = read().split("\t");
        engine.reply(id, json);
      }
      return [engine.isOutOfMemory() ? "memory" : "done"];
    } catch (error) {
      return ending ?? [engine.isOutOfMemory() ? "memory" : error instanceof RangeError ? "stack" : "crash"];
    }
  }

  const watching = startWatchdog();
  const setup: Setup = JSON.parse(read());
  const create: typeof createEngine = new Function(`return ${setup.engine}`)();
  const parts = { ...setup, load: loaderOf(setup.quickJs) };
  let engine = await create(parts);
  await watching;
  write("ready");
  while (true) {
    const [kind, code] = read().split("\t");
    // A script that failed may leave replies behind.
    if (kind !== "run") continue;
    const [ending, stack = ""] = run(engine, JSON.parse(code));
    write("end", ending, String(engine.bytes()), JSON.stringify(stack.slice(0, 2000)));
    engine = await create(parts);
  }
}

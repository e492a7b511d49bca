/** The part of the package's Emscripten module that is used. Each number is a pointer into its memory. */
export interface QuickJs extends Record<`_QTS_${string}` | "_malloc" | "_free", (...values: number[]) => number> {
  readonly HEAPU8: Uint8Array;
  UTF8ToString(pointer: number): string;
  callbacks: {
    callFunction(_: unknown, context: number, self: number, count: number, values: number): number;
    shouldInterrupt(): number;
  };
}

/** What the engine is made from. */
export interface EngineParts {
  /** Makes a new instance of QuickJS. */
  readonly load: (options: object) => Promise<QuickJs>;
  /** The source of `guest`. */
  readonly guest: string;
  readonly memoryBytes: number;
}

/** What the script that is running can cause. Either may throw, which unwinds QuickJS for good. */
export interface Hooks {
  send(parts: string[]): void;
  /** Called every few thousand steps, except inside a built-in function. */
  tick(): void;
}

/** One instance of QuickJS, for one script. `start` and `reply` return once the script can only wait. */
export interface Engine {
  start(code: string, hooks: Hooks): void;
  reply(id: string, json: string): void;
  /** The script's stack at this moment. */
  stack(): string;
  isOutOfMemory(): boolean;
  /** The size of its memory now. */
  bytes(): number;
}

/**
 * Runs in the child process, to which it is sent as text, so it can use nothing from outside its own body. For that
 * reason it calls QuickJS's C functions itself. It frees only what a script can repeat, as the instance is dropped whole.
 */
export async function createEngine({ load, guest, memoryBytes }: EngineParts): Promise<Engine> {
  const PAGE = 65_536;
  // About 1,500 calls deep, which the runtime's own stack can hold too.
  const STACK_BYTES = 256 * 1024;
  const memory = new WebAssembly.Memory({ initial: 256, maximum: Math.floor(memoryBytes / PAGE) });
  const grow = memory.grow.bind(memory);
  // QuickJS may have no room left for the error that would say so.
  let isOutOfMemory = false;
  memory.grow = (pages) => {
    isOutOfMemory = true;
    const before = grow(pages);
    isOutOfMemory = false;
    return before;
  };

  const c = await load({ wasmMemory: memory, print() {}, printErr() {} });
  const encoder = new TextEncoder();
  let hooks: Hooks | undefined;
  c.callbacks = {
    callFunction(_, context, _self, count, values) {
      hooks!.send(
        Array.from({ length: count }, (_, at) => textOf(context, c._QTS_ArgvGetJSValueConstPointer(values, at))),
      );
      return 0;
    },
    shouldInterrupt: () => (hooks?.tick(), 0),
  };
  const runtime = c._QTS_NewRuntime();
  c._QTS_RuntimeSetMaxStackSize(runtime, STACK_BYTES);
  c._QTS_RuntimeEnableInterruptHandler(runtime);
  const context = c._QTS_NewContext(runtime, 0);
  const scratch = c._malloc(16);
  const send = withText("send", (name) => c._QTS_NewFunction(context, name, 0, 0, 1));
  const dispatch = call(evaluate(guest, "sandbox"), [send]);

  function allocated(pointer: number): number {
    if (pointer) return pointer;
    isOutOfMemory = true;
    throw new RangeError("Out of memory");
  }

  function withText(text: string, use: (pointer: number, length: number) => number): number {
    const bytes = encoder.encode(`${text}\0`);
    const pointer = allocated(c._malloc(bytes.length));
    c.HEAPU8.set(bytes, pointer);
    const result = use(pointer, bytes.length - 1);
    c._free(pointer);
    return allocated(result);
  }

  function textOf(context: number, value: number): string {
    const pointer = allocated(c._QTS_GetString(context, value));
    const text = c.UTF8ToString(pointer);
    c._QTS_FreeCString(context, pointer);
    return text;
  }

  function valueOf(text: string): number {
    const value = withText(text, (pointer) => c._QTS_NewString(context, pointer));
    return allocated(c._QTS_ResolveException(context, value) ? 0 : value);
  }

  function evaluate(source: string, file: string): number {
    return withText(file, (name) => withText(source, (code, length) => c._QTS_Eval(context, code, length, name, 0, 0)));
  }

  function call(target: number, values: number[]): number {
    new Uint32Array(memory.buffer, scratch, values.length).set(values);
    const result = allocated(c._QTS_Call(context, target, c._QTS_GetUndefined(), values.length, scratch));
    for (const value of values) c._QTS_FreeValuePointer(context, value);
    return result;
  }

  function raise(event: string, ...values: number[]): void {
    const result = call(dispatch, [valueOf(event), ...values]);
    const error = c._QTS_ResolveException(context, result);
    if (error && event !== "fail") return raise("fail", error);
    c._QTS_FreeValuePointer(context, result);
    c._QTS_FreeValuePointer(context, allocated(c._QTS_ExecutePendingJob(runtime, -1, scratch)));
  }

  return {
    start(code, given) {
      hooks = given;
      // The code starts on the first line, so that line numbers are its own.
      const script = evaluate(`(async function () { ${code}\n})`, "script");
      const error = c._QTS_ResolveException(context, script);
      if (error) raise("fail", error);
      else raise("start", script);
    },
    reply: (id, json) => raise("reply", valueOf(id), valueOf(json)),
    stack() {
      hooks = undefined;
      return textOf(context, evaluate("try { null.x } catch (error) { error.stack }", "sandbox"));
    },
    isOutOfMemory: () => isOutOfMemory,
    bytes: () => memory.buffer.byteLength,
  };
}

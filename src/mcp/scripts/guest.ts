/** The script's only way out. Each part is JSON, or a number. */
export type Send = (kind: "call" | "log" | "return" | "throw", ...parts: string[]) => void;

/** What a tool answered. */
interface Reply {
  readonly status?: number;
  readonly headers?: Record<string, string>;
  readonly body?: unknown;
  readonly error?: string;
}

/**
 * Runs inside QuickJS, ahead of the script: it defines `tools` and `console`. It is sent there as text, so it can use
 * nothing from outside its own body. A script can undo all of it, so no limit is enforced here.
 */
export function guest(send: Send): (event: "start" | "fail" | "reply", ...values: never[]) => void {
  const { parse, stringify } = JSON;
  const waiting = new Map<string, (reply: Reply) => void>();
  // Stands before the digits of a bigint while they pass through JSON as a string.
  const mark = `bigint${Math.random()}:`.replace(".", "");
  let calls = 0;
  let hasReturned = false;

  function fromJson(text: string): Reply {
    if (!/\d{16}/.test(text)) return parse(text);
    let isInString = false;
    const marked = text.replace(/\\["\\]|"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g, (token) => {
      if (token === '"') isInString = !isInString;
      else if (!isInString && !Number.isSafeInteger(Number(token))) return `"${mark}${token}"`;
      return token;
    });
    return parse(marked, (_, it) => typeof it === "string" && it.startsWith(mark) ? BigInt(it.slice(mark.length)) : it);
  }

  /** Keeps what plain JSON would turn into `{}`. */
  function toJson(value: unknown): string | undefined {
    let isMarked = false;
    const text = stringify(value, (_, it) => {
      if (typeof it === "bigint") return (isMarked = true) && mark + it;
      if (typeof it !== "object" || it === null) return it;
      if (it instanceof Promise) throw new TypeError("Cannot use a promise as a value: await it, or use Promise.all");
      if (it instanceof Map) return Object.fromEntries(it);
      if (it instanceof Error) return { message: it.message, ...it as object };
      return it instanceof Set ? [...it] : it;
    });
    return isMarked ? text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : text;
  }

  function show(value: unknown): string {
    if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
    try {
      return String(toJson(value));
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function log(...values: unknown[]): void {
    send("log", stringify(values.map(show).join(" ")));
  }

  function fail(error: unknown): void {
    const { stack = "" } = error instanceof Error ? error : new Error();
    send("throw", stringify(show(error)), stringify(String(stack)));
  }

  function call(name: string, args: unknown, isWhole: boolean): Promise<unknown> {
    // Made now, so that its stack has the line of the call.
    const failure = new Error();
    return new Promise((resolve, reject) => {
      const id = String(++calls);
      send("call", id, stringify(name), toJson(args ?? {}) ?? "null");
      waiting.set(id, ({ error, status, headers = {}, body = null }) => {
        if (error === undefined) return resolve(isWhole ? { status, headers, body } : body);
        if (hasReturned) log("After the script had returned:", error);
        reject(Object.assign(failure, { message: error, status, headers, body }));
      });
    });
  }

  const tools = new Proxy({}, {
    get(_, name) {
      // `await` and `JSON.stringify` look for these two.
      if (typeof name !== "string" || name === "then" || name === "toJSON") return undefined;
      const tool = (args: unknown) => call(name, args, false);
      tool.response = (args: unknown) => call(name, args, true);
      return tool;
    },
    ownKeys() {
      throw new TypeError("Cannot list the tools in a script: call open_toolbox first");
    },
  });
  Object.assign(globalThis, { tools, console: { log, info: log, warn: log, error: log, debug: log, table: log } });

  function start(script: () => Promise<unknown>): void {
    script().then((value) => {
      const json = toJson(value);
      hasReturned = true;
      send("return", ...json === undefined ? [] : [json]);
    }).catch(fail);
  }

  function reply(id: string, json: string): void {
    const settle = waiting.get(id)!;
    waiting.delete(id);
    settle(fromJson(json));
  }

  const handlers: Record<string, (...values: never[]) => void> = { start, fail, reply };
  return (event, ...values) => handlers[event](...values);
}

// JSON-RPC with one frame, over postMessage. Everything but the sandbox's own messages is logged.
import { isData, messageOf } from "./elements.ts";
import type { Entry, Inspector } from "./inspector.ts";
import type { Data, Message } from "./types.ts";

export interface Handlers {
  /** Gives the result, or throws an error that may have a `code`. */
  onRequest(method: string, params: Data): object | Promise<object>;
  onNotification(method: string, params: Data): void;
}

export interface Channel {
  notify(method: string, params: object): void;
  /** Resolves when the card answers, whatever it says. */
  request(method: string): Promise<void>;
}

export function openChannel(
  frame: HTMLIFrameElement,
  inspector: Inspector,
  signal: AbortSignal,
  handlers: Handlers,
): Channel {
  const pending = new Map<unknown, { method: string; answered: () => void }>();
  let lastId = 0;

  const record = (source: "in" | "out", message: Message, answering?: string): void => {
    if (message.method?.startsWith("ui/notifications/sandbox-")) return;
    inspector.log({ source, title: message.method ?? answering ?? "response", ...summarise(message), data: message });
  };
  const send = (fields: Message, answering?: string): void => {
    if (signal.aborted) return;
    const message = { jsonrpc: "2.0", ...fields };
    record("out", message, answering);
    // A sandboxed frame's origin is opaque, so "*" is the only target that reaches it.
    frame.contentWindow?.postMessage(message, "*");
  };
  const answer = async (id: string | number, method: string, params: Data): Promise<void> => {
    try {
      send({ id, result: await handlers.onRequest(method, params) as Data }, method);
    } catch (error) {
      send({ id, error: { code: (error as { code?: number }).code ?? -32603, message: messageOf(error) } }, method);
    }
  };

  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (!isMessage(data)) {
      return inspector.log({
        source: "in",
        level: "warning",
        title: "Ignored a message that is not JSON-RPC 2.0",
        data,
      });
    }
    const { id, method, params = {} } = data;
    record("in", data, pending.get(id)?.method);
    if (method === undefined) pending.get(id)?.answered();
    else if (id === undefined) handlers.onNotification(method, params);
    else answer(id, method, params);
  }, { signal });

  return {
    notify: (method, params) => send({ method, params: params as Data }),
    request: (method) =>
      new Promise((answered) => {
        pending.set(++lastId, { method, answered });
        send({ id: lastId, method, params: {} });
      }),
  };
}

function isMessage(data: unknown): data is Message {
  if (!isData(data) || data.jsonrpc !== "2.0" || (data.params !== undefined && !isData(data.params))) return false;
  const hasId = typeof data.id === "string" || typeof data.id === "number";
  return data.method === undefined ? hasId : typeof data.method === "string" && (hasId || data.id === undefined);
}

/** The part of a message that is worth seeing without opening it. */
function summarise({ method, params = {}, result, error }: Message): Pick<Entry, "note" | "level"> {
  if (error) return { note: String(error.message), level: "error" };
  if (result?.isError || params.isError) return { note: "failed", level: "error" };
  if (!method) return { note: "result" };
  if (method === "notifications/message") {
    const quiet = ["debug", "info", "notice"].includes(String(params.level));
    const level = quiet ? undefined : params.level === "warning" ? "warning" : "error";
    return { note: typeof params.data === "string" ? params.data : undefined, level };
  }
  const detail = params.name ?? params.uri ?? params.url ?? params.mode ?? params.theme;
  return {
    note: typeof params.height === "number" ? `${params.height} px` : detail === undefined ? detail : String(detail),
  };
}

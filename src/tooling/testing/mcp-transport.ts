import { readBody, ResponseError } from "./response-error.ts";

/** A JSON object in an MCP message. */
export type JsonObject = Record<string, unknown>;

/** A JSON-RPC message from the server. */
export interface Message {
  readonly method?: string;
  readonly params?: JsonObject;
  readonly result?: JsonObject;
  readonly error?: { readonly code: number; readonly message: string; readonly data?: unknown };
}

/** Thrown when the server answers with a JSON-RPC error. A tool that fails is a result with `isError` instead. */
export class McpError extends Error {
  /** The class's name. */
  override readonly name: string = "McpError";

  /** The MCP client makes these. */
  constructor(
    message: string,
    /** The JSON-RPC error code. */
    readonly code: number,
    /** What the server added to the error. */
    readonly data: unknown,
  ) {
    super(message);
  }
}

/** A header's value, in the protocol's Base64 form unless it is plain ASCII. */
export function headerValue(text: string): string {
  if (/^[!-~]([ -~]*[!-~])?$/.test(text) && !text.startsWith("=?")) return text;
  return `=?base64?${btoa(String.fromCharCode(...new TextEncoder().encode(text)))}?=`;
}

/** The messages of a JSON or event stream response. It throws at a JSON-RPC error, and for a refusal by HTTP. */
export async function* messagesOf(method: string, response: Response): AsyncGenerator<Message> {
  if (response.headers.get("content-type")?.startsWith("text/event-stream")) {
    for await (const data of eventsOf(response.body!)) yield throwIfError(JSON.parse(data));
    return;
  }
  const body = await readBody(response);
  const isRefusal = response.status === 401 || response.status === 403;
  if (isRefusal || Object(body).jsonrpc !== "2.0") throw new ResponseError(method, response, body);
  yield throwIfError(body as Message);
}

function throwIfError(message: Message): Message {
  if (message.error) throw new McpError(message.error.message, message.error.code, message.error.data);
  return message;
}

async function* eventsOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of body) {
    const [first, ...rest] = decoder.decode(chunk, { stream: true }).split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop()!;
    // JSON holds no line break, so one line is one message.
    for (const line of lines) if (line.startsWith("data:")) yield line.slice("data:".length);
  }
}

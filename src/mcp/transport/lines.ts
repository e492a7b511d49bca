import { Buffer } from "node:buffer";
import { parseIfJson } from "../../http/mod.ts";
import { ERROR, invalidRequest, JsonRpcError, MAX_ID_LENGTH } from "../protocol/json-rpc.ts";

/** A line that cannot be read, with the id of its request if that was found. */
export interface BadLine {
  readonly error: JsonRpcError;
  readonly id: unknown;
}

const NEWLINE = 0x0a;
/** How much is kept of each end of a line that is too long. */
const END_BYTES = MAX_ID_LENGTH + 100;
// Clients write the id either before the params or last of all.
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
const FIRST_ID = new RegExp(String.raw`^\s*\{(?:\s*"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"\s*,)*\s*${ID}\s*,`);
const LAST_ID = new RegExp(String.raw`,\s*${ID}\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$`);

/** The lines of a stream that are not blank. No more than `maxBytes` of one is ever held. */
export async function* linesOf(input: AsyncIterable<Uint8Array>, maxBytes: number): AsyncGenerator<string | BadLine> {
  let line = new Line(maxBytes);
  for await (const chunk of input) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      line.add(chunk.subarray(start, end));
      yield* line.read();
      line = new Line(maxBytes);
    }
    line.add(chunk.subarray(start));
  }
  yield* line.read();
}

class Line {
  #parts: Uint8Array[] = [];
  #size = 0;
  /** Set once the line is too long. The parts then hold only its end. */
  #start: Uint8Array | undefined;

  constructor(private readonly maxBytes: number) {}

  add(part: Uint8Array): void {
    this.#parts.push(part);
    if ((this.#size += part.length) <= this.maxBytes) return;
    const held = Buffer.concat(this.#parts);
    this.#start ??= Buffer.from(held.subarray(0, END_BYTES));
    this.#parts = [held.subarray(-END_BYTES)];
  }

  read(): (string | BadLine)[] {
    const bytes = Buffer.concat(this.#parts);
    if (this.#start) {
      const error = invalidRequest(`The line is longer than the limit of ${this.maxBytes} bytes (bodyBytes)`);
      return [{ error, id: idIn(this.#start, bytes) }];
    }
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
      return text.trim() ? [text] : [];
    } catch {
      return [{ error: new JsonRpcError(ERROR.parse, "Expected the line to be UTF-8"), id: idIn(bytes, bytes) }];
    }
  }
}

/** A client that gets an error without its id waits until its own timeout. */
function idIn(start: Uint8Array, end: Uint8Array): unknown {
  const decoder = new TextDecoder();
  const found = FIRST_ID.exec(decoder.decode(start.subarray(0, END_BYTES))) ??
    LAST_ID.exec(decoder.decode(end.subarray(-END_BYTES)));
  return found && parseIfJson(found[1], 1, true);
}

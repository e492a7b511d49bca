import { Buffer } from "node:buffer";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LongString } from "../protocol/json.ts";

// A multiple of three, so that the base64 of the chunks can be joined.
const CHUNK_BYTES = 3 * 16 * 1024;

/** A long call's output in a temporary file. The file is unlinked at once, so not even a crash leaves it behind. */
export class Spool {
  #closing: Promise<void> | undefined;

  private constructor(private readonly file: FileHandle) {}

  static async open(): Promise<Spool> {
    const path = join(tmpdir(), `oribi-${crypto.randomUUID()}`);
    const file = await open(path, "wx+", 0o600);
    await unlink(path);
    return new Spool(file);
  }

  async append(chunks: readonly Uint8Array[]): Promise<void> {
    const bytes = Buffer.concat(chunks);
    for (let at = 0; at < bytes.byteLength;) at += (await this.file.write(bytes.subarray(at))).bytesWritten;
  }

  /** The output as text, or with no decoder as base64. */
  read(decoder: TextDecoder | undefined): LongString {
    return new LongString(this.#chunks(decoder), () => this.discard());
  }

  discard(): void {
    this.#closing ??= this.file.close().catch(() => {});
  }

  async *#chunks(decoder: TextDecoder | undefined): AsyncGenerator<string> {
    const buffer = Buffer.alloc(CHUNK_BYTES);
    for (let position = 0;;) {
      const { bytesRead } = await this.file.read(buffer, 0, CHUNK_BYTES, position);
      if (bytesRead === 0) return;
      position += bytesRead;
      const bytes = buffer.subarray(0, bytesRead);
      const text = decoder ? decoder.decode(bytes, { stream: true }) : bytes.toString("base64");
      if (text !== "") yield text;
    }
  }
}

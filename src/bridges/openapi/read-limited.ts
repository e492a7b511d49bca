import { Buffer } from "node:buffer";

/** Reads a body, and stops with a `RangeError` as soon as it passes the limit. */
export async function readLimited({ body }: Response, maxBytes: number): Promise<Buffer<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    if ((size += chunk.byteLength) > maxBytes) throw new RangeError(`it is larger than the limit of ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

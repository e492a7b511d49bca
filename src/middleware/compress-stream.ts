import { Buffer } from "node:buffer";
import { once } from "node:events";
import type { Transform } from "node:stream";
import { ON_DEMAND, timeSlices } from "../http/mod.ts";

type Source = Pick<ReadableStreamDefaultReader<Uint8Array>, "read" | "cancel">;

/**
 * The whole body if it is shorter than `size` and already there, and otherwise a reader from its start. Most responses
 * state no length, and a slow stream must not hold its headers back.
 */
export async function readAhead(
  body: ReadableStream<Uint8Array>,
  size: number,
): Promise<Uint8Array<ArrayBuffer> | Source> {
  const reader = body.getReader();
  const slow = Promise.withResolvers<undefined>();
  const timer = setTimeout(slow.resolve, 1, undefined);
  const reads: ReturnType<Source["read"]>[] = [];
  const chunks: Uint8Array[] = [];
  try {
    for (let seen = 0; seen < size;) {
      reads.push(reader.read());
      const result = await Promise.race([reads.at(-1), slow.promise]);
      if (!result) break;
      if (result.done) return Buffer.concat(chunks);
      // Bun serves a stream of strings too.
      const chunk = typeof result.value === "string" ? Buffer.from(result.value) : result.value;
      chunks.push(chunk);
      seen += chunk.length;
    }
  } finally {
    clearTimeout(timer);
  }
  return { read: () => reads.shift() ?? reader.read(), cancel: (reason) => reader.cancel(reason) };
}

/** Reads only as fast as the client does, and passes a cancellation straight on to the producer. */
export function compress(source: Source, compressor: Transform): ReadableStream<Uint8Array> {
  const output: Uint8Array[] = [];
  compressor.on("data", (chunk) => output.push(chunk));
  const overdueTurn = timeSlices();

  return new ReadableStream({
    async pull(controller): Promise<void> {
      try {
        // A pull that enqueues nothing is not repeated.
        let done = false;
        while (output.length === 0 && !done) {
          await overdueTurn();
          const result = await source.read();
          done = result.done;
          if (compressor.destroyed) return;
          if (done) await once(compressor.end(), "end");
          else await new Promise((resolve) => compressor.write(result.value, resolve));
        }
        controller.enqueue(Buffer.concat(output.splice(0)));
        if (done) controller.close();
      } catch (error) {
        compressor.destroy();
        throw error;
      }
    },
    cancel(reason): Promise<void> {
      compressor.destroy();
      return source.cancel(reason);
    },
  }, ON_DEMAND);
}

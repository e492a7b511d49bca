import { toJson } from "./json.ts";
import { ON_DEMAND, sourceOf } from "./streams.ts";

/** One server-sent event. */
export interface ServerEvent {
  /** Text is sent as it is, and anything else as JSON. */
  readonly data: unknown;
  /** The type that the client listens for. The default is `message`. */
  readonly event?: string;
  /** What the client sends as `Last-Event-ID` when it reconnects. */
  readonly id?: string | number;
  /** The milliseconds that the client waits before it reconnects. */
  readonly retry?: number;
}

/** The response that {@linkcode sse} makes. */
export class EventStream extends Response {
  declare private readonly oribiBrand: never;
}

const KEEP_ALIVE = 15_000;
// Bun holds the headers back until the first bytes, so a stream that starts quietly sends a comment early.
const FIRST_KEEP_ALIVE = 100;

/** Sends server-sent events until the iterable ends, the client leaves or the server closes. */
export function sse(events: AsyncIterable<string | ServerEvent>): EventStream {
  const encoder = new TextEncoder();
  const source = sourceOf(events);
  let timer: ReturnType<typeof setTimeout> | undefined;
  let patience = FIRST_KEEP_ALIVE;
  let cancelled = false;

  const body = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      const keepAlive = (): void => {
        if (controller.desiredSize === 0) controller.enqueue(encoder.encode(":\n\n"));
        timer = setTimeout(keepAlive, KEEP_ALIVE);
      };
      timer = setTimeout(keepAlive, patience);
      patience = KEEP_ALIVE;
      try {
        const { done, value } = await source.next();
        if (cancelled) return;
        if (done) controller.close();
        else controller.enqueue(encoder.encode(formatEvent(typeof value === "string" ? { data: value } : value!)));
      } catch (error) {
        await source.stop();
        throw error;
      } finally {
        clearTimeout(timer);
      }
    },
    async cancel(): Promise<void> {
      cancelled = true;
      clearTimeout(timer);
      await source.stop();
    },
  }, ON_DEMAND);

  return new EventStream(body, {
    headers: { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" },
  });
}

function formatEvent({ data, event, id, retry }: ServerEvent): string {
  if (data === undefined) throw new TypeError(`Cannot send an event without "data": yield text or { data }`);
  const fields = Object.entries({ event, id, retry }).filter(([, value]) => value !== undefined);
  const lines = (typeof data === "string" ? data : toJson(data)).split(/\r\n|[\r\n]/);
  return [
    // A line break would start a field or an event of its own.
    ...fields.map(([name, value]) => `${name}: ${String(value).replace(/[\r\n]+/g, " ")}\n`),
    ...lines.map((line) => `data: ${line}\n`),
    "\n",
  ].join("");
}

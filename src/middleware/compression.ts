import { constants, createBrotliCompress, createGzip } from "node:zlib";
import { httpOnly, type Middleware } from "../core/mod.ts";
import { pickEncoding, vary } from "../http/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";
import { compress, readAhead } from "./compress-stream.ts";

/** What {@linkcode compression} compresses. */
export interface CompressionOptions {
  /** Smaller bodies are sent as they are. The default is 1,024 bytes. */
  readonly minBytes?: number;
}

// Each write is flushed, so that a stream's client gets every chunk as it is made.
const COMPRESSORS = {
  // Brotli's default quality is meant for build time, and is many times slower.
  br: () =>
    createBrotliCompress({ flush: constants.BROTLI_OPERATION_FLUSH, params: { [constants.BROTLI_PARAM_QUALITY]: 4 } }),
  gzip: () => createGzip({ flush: constants.Z_SYNC_FLUSH }),
};

const COMPRESSIBLE = /^text\/(?!event-stream)[^;]|^[^;]*[/+-](json|ndjson|jsonl|xml|yaml|javascript|wasm)\s*(;|$)/i;

/** Compresses text responses with Brotli or gzip. It leaves event streams, ranges and in-process calls alone. */
export function compression(options: CompressionOptions = {}): Middleware {
  checkOptions("compression", options, { minBytes: is.count } satisfies Rules<CompressionOptions>);
  const { minBytes = 1024 } = options;
  return httpOnly(async (request, next) => {
    // Among equals the first wins, and browsers name gzip before the smaller Brotli.
    const accepted = request.headers.get("accept-encoding")?.split(",").map((item) => item.trim()).sort().join();
    const response = await next();
    const { headers, status } = response;
    // A 304 has no type, and stands for a response that may have been compressed.
    if (status === 304) vary(headers, "Accept-Encoding");
    if (!mayCompress(response)) return response;
    vary(headers, "Accept-Encoding");

    const encoding = pickEncoding(accepted, ["br", "gzip", "identity"]);
    if (encoding !== "br" && encoding !== "gzip") return response;
    if (Number(headers.get("content-length") ?? Infinity) < minBytes) return response;
    if (request.method === "HEAD") return labelled(response, encoding);
    if (!response.body) return response;

    const content = await readAhead(response.body, minBytes);
    if (content instanceof Uint8Array) return new Response(content, response);
    return new Response(compress(content, COMPRESSORS[encoding]()), labelled(response, encoding));
  });
}

function mayCompress({ status, headers }: Response): boolean {
  return status !== 304 && COMPRESSIBLE.test(headers.get("content-type") ?? "") && !headers.has("content-encoding") &&
    !headers.has("content-range") && !/\bno-transform\b/i.test(headers.get("cache-control") ?? "");
}

function labelled(response: Response, encoding: string): Response {
  const { headers } = response;
  headers.set("content-encoding", encoding);
  headers.delete("content-length");
  headers.delete("accept-ranges");
  // A strong tag promises the very same bytes.
  const etag = headers.get("etag");
  if (etag?.startsWith('"')) headers.set("etag", `W/${etag}`);
  return response;
}

import {
  baseName,
  essenceOf,
  fileNameIn,
  fitsRange,
  MULTIPART,
  OCTET_STREAM,
  readBytes,
  refuseCompressed,
  suffixTypeOf,
} from "../http/mod.ts";
import { allSchemas, schemaOf } from "../schema/mod.ts";
import type { Context } from "./context.ts";
import { contextOf, type Controller } from "./controller.ts";
import type { ActionInfo } from "./table.ts";

/**
 * The exact bytes of the request's body, within the route's limit, as for checking a webhook's signature. Call it in a
 * filter or in the action: the route's `body` is parsed as usual. In a tool call it is the `body` argument as JSON.
 */
export async function rawBody(controller: Controller): Promise<Uint8Array<ArrayBuffer>> {
  const context = contextOf(controller);
  return await (context.bodyBytes ??= readAndPutBack(context)) as Uint8Array<ArrayBuffer>;
}

/** Reads the body, and leaves a request from which it can be read again. `bound` may be a lower limit than the route's. */
export async function readAndPutBack(context: Context, bound?: [limit: number, setting: string]): Promise<Uint8Array> {
  const { url, method, headers, body, bodyUsed } = context.request;
  const setting = essenceOf(headers.get("content-type") ?? "") === MULTIPART ? "multipartBytes" : "bodyBytes";
  if (bodyUsed) throw new TypeError("Cannot give the raw body, which is used up: call rawBody in a before filter too");
  if (!body) return new Uint8Array();
  const limit = context.action?.maxBodyBytes ?? context.settings.limits[setting];
  const bytes = await (bound && bound[0] < limit ? readBytes(context, ...bound) : readBytes(context, limit, setting));
  context.request = new Request(url, { method, headers, body: bytes as BodyInit });
  return context.bodyBytes = Promise.resolve(bytes);
}

/** A route's `body` that is a file or bytes, and so can be the whole content of a request. */
export class BinaryBody {
  /** True if the schema takes nothing else but `null`. */
  readonly isAlone: boolean;
  readonly #isFile: boolean;
  /** The media types that the file may have. Without them, any will do. */
  readonly #mediaTypes: readonly string[] | undefined;

  static of(action: ActionInfo): BinaryBody | undefined {
    const kinds = action.body ? schemaOf(action.body).kinds : [];
    return kinds.includes("file") || kinds.includes("bytes") ? new BinaryBody(action, kinds) : undefined;
  }

  private constructor(private readonly action: ActionInfo, kinds: readonly string[]) {
    this.isAlone = kinds.every((kind) => ["file", "bytes", "null"].includes(kind));
    this.#isFile = kinds.includes("file");
    const lists = allSchemas(schemaOf(action.body).jsonSchema("input", "declared"))
      .filter(({ format }) => format === "binary").map(({ mediaTypes }) => mediaTypes as string[] | undefined);
    this.#mediaTypes = this.#isFile && lists.every(Boolean) ? lists.flatMap((list) => list!) : undefined;
  }

  /** The media types to publish. */
  get types(): string[] {
    return (this.#mediaTypes ?? [OCTET_STREAM]).filter((type) => this.takes(type));
  }

  /** The media types that it may have, as a list for `accepts`. */
  get ranges(): string[] {
    return this.#mediaTypes ? this.types : ["*/*"];
  }

  /** True if a body of this media type is the file or the bytes, and not something to parse. */
  takes(contentType: string | null): boolean {
    if (!contentType) return false;
    const { consumes } = this.action.controller;
    const type = essenceOf(contentType);
    if (this.#mediaTypes?.some((range) => fitsRange(type, range)) === false) return false;
    if (consumes.includes(type)) return type === "text/plain" && this.#isFile && this.isAlone;
    // A type such as `application/geo+json` is parsed as its suffix says, unless the file is declared to be of it.
    return this.#mediaTypes !== undefined || !consumes.includes(suffixTypeOf(type));
  }

  async read(context: Context, limit: number): Promise<File | Uint8Array | undefined> {
    refuseCompressed(context);
    const [type, disposition] = [context.header("content-type") ?? "", context.header("content-disposition")];
    const bytes = await readBytes(context, limit);
    if (bytes.length === 0 && !this.action.bodyRequired) return undefined;
    if (!this.#isFile) return bytes;
    return new File([bytes as BlobPart], baseName(disposition && await fileNameIn(disposition) || ""), { type });
  }
}

import { toJson } from "../../http/mod.ts";
import { isObject } from "./json-rpc.ts";
import { OLDEST_VERSION } from "./versions.ts";

/** One part of a tool's result or of a prompt. `data` and `blob` are base64, as `bytes.toBase64()` gives. */
export type ContentBlock =
  & (
    | { readonly type: "text"; readonly text: string }
    | { readonly type: "image" | "audio"; readonly data: string; readonly mimeType: string }
    | {
      readonly type: "resource";
      readonly resource:
        & { readonly uri: string; readonly mimeType?: string }
        & ({ readonly text: string } | { readonly blob: string });
    }
    | {
      readonly type: "resource_link";
      readonly uri: string;
      readonly name: string;
      readonly title?: string;
      readonly description?: string;
      readonly mimeType?: string;
    }
  )
  & { readonly annotations?: { readonly audience?: readonly ("user" | "assistant")[]; readonly priority?: number } };

/** One message of a prompt. */
export interface PromptMessage {
  /** Who says it. */
  readonly role: "user" | "assistant";
  /** A string is short for a text block. */
  readonly content: ContentBlock | string;
}

export const TEXT_TYPE =
  /^text\/|^application\/(.*\+|x-)?(json|ndjson|jsonl|xml|yaml|toml|csv|sql|javascript|www-form-urlencoded)$/;

// Marks a response from `content`. Unlike a subclass, a media type survives when middleware copies the response.
export const BLOCKS_TYPE = "application/vnd.oribi.content+json";

/** Gives a tool's result as these very blocks. Over HTTP, they are a JSON array. */
export function content(...blocks: readonly ContentBlock[]): Response {
  blocks.forEach(checkBlock);
  return new Response(toJson(blocks), { headers: { "content-type": BLOCKS_TYPE } });
}

export function checkBlock(block: unknown): asserts block is ContentBlock {
  if (isBlock(block)) return;
  throw new TypeError(
    `Cannot send ${toJson(block).slice(0, 100)} as content: give a block of type "text", "image", "audio", ` +
      `"resource" or "resource_link" with all its fields, and bytes as base64`,
  );
}

/** The block as a client of this version can read it. */
export function blockFor(version: string, block: ContentBlock): ContentBlock {
  const isUnknown = block.type === "resource_link" && version === OLDEST_VERSION;
  return isUnknown ? { type: "text", text: `${block.name}: ${block.uri}` } : block;
}

function isBlock(block: unknown): boolean {
  const hasText = (object: unknown, ...keys: string[]) =>
    isObject(object) && keys.every((key) => typeof object[key] === "string");
  // A client refuses the whole result for bytes that are not base64, such as a `data:` URL.
  const hasBytes = (object: unknown, key: string) =>
    isObject(object) && typeof object[key] === "string" && !/[^A-Za-z\d+/=\r\n]/.test(object[key]);
  if (!isObject(block)) return false;
  switch (block.type) {
    case "text":
      return hasText(block, "text");
    case "image":
    case "audio":
      return hasText(block, "mimeType") && hasBytes(block, "data");
    case "resource":
      return hasText(block.resource, "uri") && (hasText(block.resource, "text") || hasBytes(block.resource, "blob"));
    default:
      return block.type === "resource_link" && hasText(block, "uri", "name");
  }
}

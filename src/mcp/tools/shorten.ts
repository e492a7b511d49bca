import { Buffer } from "node:buffer";
import { toExactJson } from "../../http/mod.ts";
import type { ContentBlock } from "../protocol/content.ts";
import { isObject, type JsonObject } from "../protocol/json-rpc.ts";

// A value cut to fewer bytes than this is of no use, so it is kept whole or left out.
const LEAST_SHARE = 40;

/**
 * A JSON value whose text takes at most `room` bytes, or `null` if none does. Lists keep their first items whole,
 * strings their start, and objects their small members.
 */
export function shorten(value: unknown, room: number): unknown {
  if (sizeOf(value) <= room) return value;
  if (typeof value === "string") return shortenText(value, room);
  if (Array.isArray(value)) return shortenList(value, room);
  return isObject(value) ? shortenObject(value, room) : null;
}

function shortenText(text: string, room: number): string {
  let [fitting, tooLong] = [0, Math.min(text.length, room)];
  while (tooLong - fitting > 1) {
    const length = (fitting + tooLong) >> 1;
    if (sizeOf(text.slice(0, length)) <= room) fitting = length;
    else tooLong = length;
  }
  return text.slice(0, fitting).replace(/[\ud800-\udbff]$/, "");
}

function shortenList(list: readonly unknown[], room: number): unknown[] {
  let left = room - 1;
  const count = list.findIndex((item) => (left -= sizeOf(item) + 1) < 0);
  return count === 0 && room >= LEAST_SHARE ? [shorten(list[0], room - 2)] : list.slice(0, count);
}

function shortenObject(object: JsonObject, room: number): JsonObject {
  const members = Object.entries(object).map(([key, value]) => ({ key, value, size: sizeOf(key) + sizeOf(value) + 2 }));
  const kept = new Map<string, unknown>();
  let left = room - 1;
  // The smallest go first, so that what they leave of their share goes to the large ones.
  for (const [done, { key, value, size }] of members.toSorted((one, other) => one.size - other.size).entries()) {
    const share = Math.floor(left / (members.length - done));
    const roomForValue = share - sizeOf(key) - 2;
    if (size <= share || (roomForValue < LEAST_SHARE && size <= left)) kept.set(key, value);
    else if (roomForValue >= LEAST_SHARE) kept.set(key, shorten(value, roomForValue));
    else continue;
    left -= sizeOf(key) + sizeOf(kept.get(key)) + 2;
  }
  return Object.fromEntries(members.filter(({ key }) => kept.has(key)).map(({ key }) => [key, kept.get(key)]));
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(toExactJson(value));
}

/** The blocks with no more text than the limit, or `undefined` if they are within it. */
export function cutTexts(blocks: readonly ContentBlock[], limit: number): ContentBlock[] | undefined {
  let room = limit;
  const kept = blocks.flatMap((block): ContentBlock[] => {
    if (block.type !== "text") return [block];
    const { read } = new TextEncoder().encodeInto(
      block.text,
      new Uint8Array(Math.min(Math.max(room, 0), block.text.length * 3)),
    );
    room -= Buffer.byteLength(block.text);
    return read === 0 ? [] : [{ ...block, text: block.text.slice(0, read) }];
  });
  return room < 0 ? kept : undefined;
}

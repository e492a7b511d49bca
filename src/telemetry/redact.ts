import type { ObservedCall } from "../core/mod.ts";
import { clip } from "../util/mod.ts";

/** True for a name whose value is to be hidden. */
export type IsSecret = (name: string) => boolean;

export const REDACTED = "[REDACTED]";

const MAX_TARGET = 500;
const MAX_TEXT = 500;
const MAX_KEY = 100;
const MAX_DEPTH = 8;
// What all the arguments of one call may take, in characters. Each value counts for a few beside its text.
const MAX_ARGUMENTS = 8000;
const VALUE_COST = 24;
const CUT = "…";

const SECRET_PARTS =
  /passw|passphrase|passcode|pwd|secret|token|credential|authoriz|authoris|cookie|session|signature|jwt|bearer|apikey|privatekey|cardnumber/;
// As parts, these would hide "author", "passenger", "keyword", "design" and "shipping".
const SECRET_WORDS = new Set(["key", "keys", "auth", "pass", "sig", "otp", "totp", "pin", "cvv", "cvc", "ssn"]);

/** Names are compared without their case and separators, so `cardNumber` is `card_number`. */
export function secretNames(more: readonly string[] = []): IsSecret {
  const parts = more.map(plain);
  return (name) => {
    const text = plain(name);
    if (text === "code" || SECRET_PARTS.test(text) || parts.some((part) => text.includes(part))) return true;
    return name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^a-z]+/).some((it) => SECRET_WORDS.has(it));
  };
}

export function plain(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** What the client asked for, with no query or password. A path that holds a secret param gives way to its template. */
export function safeTarget({ target, route }: ObservedCall, isSecret: IsSecret): string {
  const names = route?.match(/(?<=:|\{[+/]?)[\w-]+/g);
  if (names?.some(isSecret)) return route!;
  const [address] = target.split(/[?#]/, 1);
  // Before it is cut, which could take away the "@" that marks a password.
  return clip(address.replace(/^([\w+.-]+:\/\/)[^/]*@/, "$1"), MAX_TARGET);
}

/** A copy that is JSON, bounded in size, and without the values of secret names at any depth. */
export function safeArguments(args: object, isSecret: IsSecret): Record<string, unknown> {
  let room = MAX_ARGUMENTS;

  const copyText = (text: string): string => {
    const kept = clip(text, MAX_TEXT);
    room -= kept.length;
    return kept;
  };
  const copyList = (items: Iterable<unknown>, depth: number): unknown[] => {
    const kept = [];
    for (const item of items) {
      if (room <= 0) return [...kept, CUT];
      kept.push(copy(item, depth + 1));
    }
    return kept;
  };
  const copyObject = (object: object, depth: number): Record<string, unknown> => {
    const kept: [string, unknown][] = [];
    for (const key of Object.keys(object)) {
      if (room <= 0) return Object.fromEntries([...kept, [CUT, CUT]]);
      const value = object[key as never];
      room -= Math.min(key.length, MAX_KEY) + VALUE_COST;
      if (value === undefined) continue;
      // No real name is this long, and it would take long to search.
      kept.push([clip(key, MAX_KEY), key.length > MAX_KEY || isSecret(key) ? REDACTED : copy(value, depth + 1)]);
    }
    return Object.fromEntries(kept);
  };
  const copy = (value: unknown, depth: number): unknown => {
    room -= VALUE_COST;
    if (depth > MAX_DEPTH) return CUT;
    // A model often sends an object as JSON in a string, where its names would otherwise go unseen.
    if (typeof value === "string") {
      return /^\s*(\{\s*"|\[\s*[[{])/.test(value) ? copyJson(value, depth) : copyText(value);
    }
    if (typeof value === "bigint" || value instanceof URL) return copyText(String(value));
    if (typeof value !== "object" || value === null) return value ?? null;
    if (value instanceof Date) return value.toJSON();
    if (value instanceof Blob) return `[${value.size} bytes]`;
    if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    if (value instanceof Map) return copyObject(Object.fromEntries(value), depth);
    return Array.isArray(value) || value instanceof Set ? copyList(value, depth) : copyObject(value, depth);
  };
  const copyJson = (text: string, depth: number): unknown => {
    try {
      return text.length > MAX_ARGUMENTS ? REDACTED : copy(JSON.parse(text), depth);
    } catch {
      return REDACTED;
    }
  };
  return copyObject(args, 0);
}

/** The name of an error's class, which unlike its message repeats nothing that a client sent. */
export function errorName(error: unknown): string {
  return error instanceof Error ? (error.name === "Error" && error.constructor.name) || error.name : "_OTHER";
}

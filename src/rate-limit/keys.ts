import ipaddr from "ipaddr.js";
import { callerKey, type Context } from "../core/mod.ts";
import { type MaybePromise, whenSettled } from "../util/mod.ts";
import type { LimitOptions, RateLimitClient } from "./options.ts";

/** Names the budget that a request spends. Each kind of key has a prefix, so that none can pose as another. */
export type KeyOf = (context: Context) => MaybePromise<string>;

const ADDRESS = "address:";
const LONGEST_KEY = 100;

export function keyFunction(by: LimitOptions["by"]): KeyOf {
  if (by === "address") return addressKey;
  if (typeof by !== "function") return usualKey;
  return (context) =>
    whenSettled(by(clientOf(context)), (key) => {
      if (key === undefined || key === null || key === "") return usualKey(context);
      if (typeof key === "string" || typeof key === "number") return shortKey("by", String(key));
      throw new TypeError(`Cannot count by this ${typeof key}: return a string or a number from "by"`);
    });
}

export function isAddressKey(key: string): boolean {
  return key.startsWith(ADDRESS);
}

/** The network that an address key lies in: a /16 of IPv4 or a /32 of IPv6. Any other key is its own. */
export function networkOf(key: string): string {
  return isAddressKey(key) ? key.split(/[.:]/, 3).join(key.includes(".") ? "." : ":") : key;
}

function usualKey(context: Context): MaybePromise<string> {
  const caller = callerKey(context);
  return caller ? shortKey("caller", caller) : addressKey(context);
}

/** An IPv6 client can choose any address in the /56 that providers commonly give to one customer. */
function addressKey({ clientIp = "unknown" }: Context): string {
  if (!clientIp.includes(":")) return ADDRESS + clientIp;
  const address = ipaddr.IPv6.parse(clientIp);
  // A NAT64 gateway puts every IPv4 client into one prefix.
  if (address.range() === "rfc6052") return ADDRESS + address.toByteArray().slice(12).join(".");
  const [first, second, third, fourth] = address.parts;
  return ADDRESS + [first, second, third, fourth & 0xff00].map((part) => part.toString(16)).join(":");
}

/** A client may choose the text, so a long one is kept as its digest. */
function shortKey(kind: string, text: string): MaybePromise<string> {
  if (text.length <= LONGEST_KEY) return `${kind}:${text}`;
  return crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))
    .then((digest) => `${kind}#${new Uint8Array(digest).toBase64()}`);
}

function clientOf(context: Context): RateLimitClient {
  return {
    caller: context.caller,
    headers: { get: (name) => context.header(name.toLowerCase()) },
    get clientIp() {
      return context.clientIp;
    },
    get params() {
      return context.params;
    },
  };
}

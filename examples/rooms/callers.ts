import { createHash, timingSafeEqual } from "node:crypto";
import { apiKey, type Caller, sessionAuth, type VerifyContext } from "@oribi/oribi/auth";
import { limitGuesses } from "@oribi/oribi/rate-limit";

export interface Keys {
  /** Allows everything. */
  apiKey: string;
  /** Allows all but changing the rooms themselves. */
  guestKey?: string;
}

const STAFF: Caller = { id: "staff", scopes: ["admin"] };
const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();
export const isSame = (sent: string, key?: string): boolean => !!key && timingSafeEqual(digest(sent), digest(key));

function verify(sent: string, { services }: VerifyContext<Keys>): Caller | false {
  return isSame(sent, services.apiKey) ? STAFF : isSame(sent, services.guestKey) && { id: "guest" };
}

export const key = limitGuesses(apiKey({ name: "apiKey", header: "X-API-Key", verify }), { limit: 20, per: 60_000 });
export const session = sessionAuth({ verify: (data) => data.has("signed_in_at") && STAFF });

import { createHash, timingSafeEqual } from "node:crypto";
import type { EventEmitter } from "node:events";
import { Before, Controller, HttpError, param, Rescue, t } from "@oribi/oribi";
import type { ChangeFeed } from "@oribi/oribi/mcp";
import { NotFound } from "../errors.ts";
import type { Failure, Page, Paging } from "../models.ts";
import type { Store } from "../store/mod.ts";

export interface Services extends Store {
  apiKey: string;
  /** Tells MCP subscribers that a resource has changed. */
  changes: ChangeFeed;
  /** Tells WebSockets about bookings, with an event named after the room's id. */
  news: EventEmitter;
}

const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();

/** What every controller shares. An action needs a key unless it is let off, so a new one starts out guarded. */
export abstract class Application extends Controller<Services> {
  @Before({ except: ["index", "show"], params: { key: param(t.Optional(t.String()), { header: "X-API-Key" }) } })
  async authenticate({ key }: { key?: string }): Promise<void> {
    const admitted = key === undefined ? (await this.session()).has("signed_in_at") : this.isApiKey(key);
    if (!admitted) throw new HttpError(401, "Send the API key in X-API-Key, or sign in");
  }

  /** There is no such thing. */
  @Rescue(NotFound, { status: 404 })
  notFound(error: NotFound): Failure {
    return { error: error.message };
  }

  protected isApiKey(key: string): boolean {
    return timingSafeEqual(digest(key), digest(this.services.apiKey));
  }

  /** Gives a page's items, and says in `X-Total-Count` and `Link` how to get the rest. */
  protected paginate<Item>({ items, total }: Page<Item>, { limit, offset }: Paging): Item[] {
    const url = new URL(this.request.url);
    const link = (rel: string, start: number): void => {
      url.searchParams.set("offset", String(start));
      this.response.headers.append("Link", `<${url.pathname}${url.search}>; rel="${rel}"`);
    };
    this.response.headers.set("X-Total-Count", String(total));
    if (offset + limit < total) link("next", offset + limit);
    if (offset > 0) link("prev", Math.max(0, offset - limit));
    return items;
  }
}

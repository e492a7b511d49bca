import type { EventEmitter } from "node:events";
import { Controller, Rescue } from "@oribi/oribi";
import { Authenticate } from "@oribi/oribi/auth";
import type { ChangeFeed } from "@oribi/oribi/mcp";
import { key, type Keys, session } from "../callers.ts";
import { NotFound } from "../errors.ts";
import type { Failure, Page, Paging } from "../models.ts";
import type { Store } from "../store/mod.ts";

export interface Services extends Store, Keys {
  /** Tells MCP subscribers that a resource has changed. */
  changes: ChangeFeed;
  /** Tells WebSockets about bookings, with an event named after the room's id. */
  news: EventEmitter;
}

/** What every controller shares. An action needs a caller unless it is `@Public`, so a new one starts out closed. */
@Authenticate(key, session)
export abstract class Application extends Controller<Services> {
  /** There is no such thing. */
  @Rescue(NotFound, { status: 404 })
  notFound(error: NotFound): Failure {
    return { error: error.message };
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

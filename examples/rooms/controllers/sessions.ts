import { type Args, Base, Delete, HttpError, Post, t } from "@oribi/oribi";
import { Public } from "@oribi/oribi/auth";
import { Mcp } from "@oribi/oribi/mcp";
import { RateLimit } from "@oribi/oribi/rate-limit";
import { isSame } from "../callers.ts";
import { Application } from "./application.ts";

const credentials = {
  body: t.Object({ key: t.String({ description: "The API key", examples: ["your key"] }) }),
  accepts: ["application/json", "application/x-www-form-urlencoded"],
  errors: [401],
};

/** Signing in from a browser, so that a page need not keep the API key. */
@Base("/session")
@Public()
@Mcp({ hide: true })
export class Sessions extends Application {
  /** Trades the API key for a session cookie. */
  @Post("/", credentials)
  @RateLimit({ limit: 20, per: 60_000, count: "failures" })
  async signIn({ body }: Args<typeof credentials>): Promise<void> {
    if (!isSame(body.key, this.services.apiKey)) throw new HttpError(401, "That is not the API key");
    (await this.session()).set("signed_in_at", Date.now());
  }

  /** Removes the session cookie. */
  @Delete("/", { errors: [] })
  async signOut(): Promise<void> {
    (await this.session()).clear();
  }
}

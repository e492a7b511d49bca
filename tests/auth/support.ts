import { Base, Controller, Delete, Get, Post, t } from "@oribi/oribi";
import { apiKey, Authenticate, callerOf, Public, Scopes } from "@oribi/oribi/auth";
import { appOf } from "../support/requests.ts";

export const KEYS = new Map([
  ["reader-key", { id: "reader" }],
  ["admin-key", { id: "admin", scopes: ["admin"] }],
]);

export const keyScheme = (options = {}) => apiKey({ header: "X-API-Key", verify: (key) => KEYS.get(key), ...options });
export const withKey = (key, more = {}) => ({ headers: { "x-api-key": key, ...more } });
export const bearing = (token, more = {}) => ({ headers: { authorization: `Bearer ${token}`, ...more } });

/** A controller with a public route, two for any caller, and one for a scope. */
export function notesBehind(...schemes) {
  @Base("/notes")
  @Authenticate(...schemes)
  class Notes extends Controller {
    @Get("/")
    @Public()
    index() {
      return { id: callerOf(this)?.id ?? null };
    }

    @Get("/me")
    me() {
      return callerOf(this);
    }

    @Post("/", { body: t.Object({ text: t.String() }) })
    create() {
      return { by: callerOf(this).id };
    }

    @Delete("/")
    @Scopes("admin")
    clear() {
      return { by: callerOf(this).id };
    }
  }
  return Notes;
}

export function appBehind(schemes, options) {
  const client = appOf([notesBehind(...[schemes].flat())], options);
  return {
    ...client,
    /** The status, the challenge and the detail of an answer. */
    async verdict(path, init) {
      const response = await client.send(path, init);
      return [response.status, response.headers.get("www-authenticate"), (await response.json()).detail];
    },
  };
}

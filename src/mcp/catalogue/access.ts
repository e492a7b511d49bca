import { type Access, accessOf } from "../../auth/mod.ts";
import type { ActionInfo, App } from "../../core/mod.ts";
import { isWrite } from "../../http/mod.ts";

/** What the `@Authenticate` of a server's actions add up to. */
export interface ServerAccess {
  readonly actions: readonly ActionInfo[];
  /** Who may connect: a caller of any action's scheme, or anyone if some action needs no caller. */
  readonly entry: Access;
  /** The authorization servers at which clients can sign in. */
  readonly issuers: readonly string[];
  readonly audiences: readonly string[];
  /** Every scope that some action needs of an OAuth token. */
  readonly scopes: readonly string[];
  /** The scopes to ask for at sign-in. Others are asked for when a call needs them. */
  readonly firstScopes: readonly string[];
}

/** Gives nothing if none of the actions has `@Authenticate`. */
export function serverAccessOf(actions: readonly ActionInfo[]): ServerAccess | undefined {
  const declared = actions.flatMap((action) => {
    const access = accessOf(action);
    return access ? { ...access, writes: isWrite(action.verb) } : [];
  });
  if (declared.length === 0) return undefined;
  const schemes = unique(declared.flatMap(({ schemes }) => schemes));
  const isPublic = declared.length < actions.length || declared.some(({ isPublic }) => isPublic);
  const oauth = schemes.flatMap(({ oauth }) => oauth ?? []);
  const scoped = declared.filter(({ schemes, scopes }) => scopes.length > 0 && schemes.some(({ oauth }) => oauth));
  return {
    actions,
    entry: { schemes, isPublic, scopes: [] },
    issuers: unique(oauth.map(({ issuer }) => issuer)),
    audiences: unique(oauth.flatMap(({ audiences }) => audiences)),
    scopes: unique(scoped.flatMap(({ scopes }) => scopes)),
    firstScopes: leastOf(scoped.some(({ writes }) => !writes) ? scoped.filter(({ writes }) => !writes) : scoped),
  };
}

/** The headers that carry the credentials of an app's schemes. */
export function credentialHeaders({ table }: App): string[] {
  const schemes = table.controllers.flatMap(({ actions }) => actions).flatMap((it) => accessOf(it)?.schemes ?? []);
  return unique(schemes.map(({ header }) => header));
}

/** The shortest list of scopes that an action needs, and of those the commonest. Told of none, a client asks for all. */
function leastOf(accesses: readonly Access[]): readonly string[] {
  const alike = [...Map.groupBy(accesses, ({ scopes }) => scopes.toSorted().join(" ")).values()];
  alike.sort((one, other) => one[0].scopes.length - other[0].scopes.length || other.length - one.length);
  return alike[0]?.[0].scopes ?? [];
}

function unique<Item>(items: readonly Item[]): Item[] {
  return [...new Set(items)];
}

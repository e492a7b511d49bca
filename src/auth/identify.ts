import { type Caller, type Context, type Credentials, requireOwnOrigin } from "../core/mod.ts";
import { HttpError, isWrite } from "../http/mod.ts";
import { andThen, is, isThenable, type MaybePromise } from "../util/mod.ts";
import type { Access } from "./access.ts";
import { schemeNames } from "./names.ts";
import { unauthorized } from "./refusals.ts";
import { type SchemeDefinition, usesCookie } from "./scheme.ts";

/** What a scheme makes of a credential. An error is a refusal that another scheme may still overrule. */
type Verdict = Caller | HttpError | undefined;

interface Finding {
  readonly scheme: SchemeDefinition;
  readonly verdict: Verdict;
}

/**
 * Sets the context's caller, or throws a refusal. The caller is that of the first scheme which accepts its credential
 * and gives the scopes. Failing that it is the first accepted at all, whom the check of the scopes then refuses.
 */
export function identify(context: Context, access: Access, known?: Credentials): MaybePromise<undefined> {
  const findings: Finding[] = [];
  const tryFrom = (start: number): MaybePromise<undefined> => {
    for (let at = start; at < access.schemes.length; at++) {
      const scheme = access.schemes[at];
      const credential = scheme.read(context);
      if (credential === undefined) continue;
      return andThen(verdictOn(credential, scheme, context, known), (verdict) => {
        if (isCaller(verdict) && hasScopes(verdict, access.scopes)) return admit(context, scheme, verdict);
        findings.push({ scheme, verdict });
        return tryFrom(at + 1);
      });
    }
    return conclude(context, access, findings);
  };
  return tryFrom(0);
}

export function hasScopes(caller: Caller | undefined, scopes: readonly string[]): boolean {
  return scopes.every((scope) => caller?.scopes?.includes(scope));
}

function conclude(context: Context, access: Access, findings: readonly Finding[]): undefined {
  const errors = findings.map(({ verdict }) => verdict).filter((verdict) => verdict instanceof HttpError);
  // The credential that could not be checked may be good, and a 401 would make its client throw it away.
  const outage = errors.find(({ status }) => status !== 401);
  if (outage) throw outage;
  const accepted = findings.find(({ verdict }) => isCaller(verdict));
  if (accepted) return admit(context, accepted.scheme, accepted.verdict as Caller);
  // Refusing a stale cookie would lock its browser out of the page at which it signs in again.
  if (access.isPublic && findings.every(({ scheme }) => usesCookie(scheme))) return undefined;
  throw unauthorized(context, access, errors[0]?.detail);
}

function admit(context: Context, scheme: SchemeDefinition, caller: Caller): undefined {
  // An MCP server has its own list of origins, and a call has no `Origin`.
  if (usesCookie(scheme) && context.action && isWrite(context.method)) requireOwnOrigin(context);
  context.caller = caller;
  context.scheme = schemeNames(context.settings).get(scheme);
}

/** Reuses an earlier verdict of the same message, unless middleware has changed the credential since. */
function verdictOn(
  credential: string,
  scheme: SchemeDefinition,
  context: Context,
  known: Credentials | undefined,
): MaybePromise<Verdict> {
  const earlier = known?.verdicts.get(scheme);
  if (earlier?.credential === credential) return earlier.verdict as MaybePromise<Verdict>;
  // An empty key would equal a secret that was never configured.
  const verdict = credential === "" ? undefined : runVerify(credential, scheme, context, known);
  if (known && !earlier) {
    known.verdicts.set(scheme, { credential, verdict });
    // Once it is ready, a call need not wait a turn for it.
    if (verdict instanceof Promise) {
      verdict.then((ready) => known.verdicts.set(scheme, { credential, verdict: ready }), () => {});
    }
  }
  return verdict;
}

function runVerify(
  credential: string,
  scheme: SchemeDefinition,
  context: Context,
  known: Credentials | undefined,
): MaybePromise<Verdict> {
  try {
    const result = scheme.verify(credential, context, known?.resource);
    if (!isThenable(result)) return checked(result, scheme);
    return Promise.resolve(result).then((settled) => checked(settled, scheme), asVerdict);
  } catch (error) {
    return asVerdict(error);
  }
}

function asVerdict(error: unknown): HttpError {
  if (error instanceof HttpError && (error.status === 401 || error.status >= 500)) return error;
  throw error;
}

/** Nothing checks types at run time, and `true`, or scopes in one string, must not pass for a caller. */
function checked(result: unknown, { name }: SchemeDefinition): Caller | undefined {
  if (result === undefined || result === null || result === false) return undefined;
  const { id, scopes } = result as Caller;
  const fault = typeof result !== "object" || result instanceof Error || typeof id !== "string" || id === ""
    ? 'return an object whose "id" is a string that is not empty, or undefined to refuse'
    : scopes !== undefined && !is.texts.test(scopes) && 'give "scopes" as a list of strings';
  if (fault) throw new TypeError(`Cannot use what verify of the scheme "${name}" returned as a caller: ${fault}`);
  return result as Caller;
}

function isCaller(verdict: Verdict): verdict is Caller {
  return verdict !== undefined && !(verdict instanceof HttpError);
}

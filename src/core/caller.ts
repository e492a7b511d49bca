/** Who makes a request, as authentication found out. */
export interface Caller {
  /** The same for all of this caller's requests, whichever token they carry. */
  readonly id: string;
  /** What the caller may do. */
  readonly scopes?: readonly string[];
}

/** The part of a context that authentication sets. */
export interface Identified {
  readonly caller: Caller | undefined;
  readonly scheme: string | undefined;
}

/** Tells a caller from all others in the app, for budgets and ownership. An id alone may repeat in another scheme. */
export function callerKey({ caller, scheme = "" }: Identified): string | undefined {
  return caller && `${scheme}:${caller.id}`;
}

/** What authentication knows of the message that a call comes from, so that it checks no credential twice. */
export interface Credentials {
  /** By scheme, the credential that it checked and what it found. */
  readonly verdicts: Map<object, { readonly credential: string; readonly verdict: unknown }>;
  /** Set if the message came to an OAuth resource of its own, which lies inside the app's main one. */
  readonly resource?: { readonly url: string; readonly main: string } | undefined;
}

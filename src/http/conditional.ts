/** What tells one version of a resource from another. */
export interface Validators {
  /** Any text that changes with the content. It is quoted, unless it is an entity tag already. */
  readonly etag?: string;
  /** When the content last changed. */
  readonly lastModified?: Date;
}

/** True if the client's copy is current, so that 304 will do. Both validators are as their headers have them. */
export function isFresh(asked: Headers, etag: string | undefined, lastModified?: string): boolean {
  const known = asked.get("if-none-match");
  // RFC 9110 has the tag decide alone when both conditions are sent.
  if (known === null) return Date.parse(lastModified ?? "") <= Date.parse(asked.get("if-modified-since") ?? "");
  return known === "*" || (known.match(/"[^"]*"/g)?.includes(etag?.replace(/^W\//, "") ?? "") ?? false);
}

export function entityTag(text: string): string {
  return /^(W\/)?"[!#-~]*"$/.test(text) ? text : `"${encodeURI(text.toWellFormed())}"`;
}

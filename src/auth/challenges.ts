/** One challenge of a `WWW-Authenticate` header. The names of its params are in lower case. */
export interface Challenge {
  readonly scheme: string;
  readonly params: Map<string, string>;
}

// A param, or else the bare word that starts a challenge.
const PIECE = /([\w!#$%&'*+.^`|~-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

export function parseChallenges(header: string | null | undefined): Challenge[] {
  const challenges: Challenge[] = [];
  for (const [, name, text, token] of (header ?? "").matchAll(PIECE)) {
    const value = token ?? text?.replace(/\\(.)/g, "$1");
    if (value === undefined) challenges.push({ scheme: name, params: new Map() });
    else challenges.at(-1)?.params.set(name.toLowerCase(), value);
  }
  return challenges;
}

export function formatChallenges(challenges: readonly Challenge[]): string {
  const texts = challenges.map(({ scheme, params }) => {
    const list = [...params].map(([name, value]) => `${name}="${value.replace(/["\\]/g, "\\$&")}"`);
    return `${scheme} ${list.join(", ")}`.trim();
  });
  return [...new Set(texts)].join(", ");
}

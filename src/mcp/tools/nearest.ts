import { distance } from "fastest-levenshtein";

const SUGGESTIONS = 3;
// No real name is longer, and the distance takes time in proportion to it.
const LONGEST_NAME = 128;

/** The names that are most like one that does not exist. */
export function nearestNames(wanted: string, candidates: readonly { readonly name: string }[]): string[] {
  const text = wanted.slice(0, LONGEST_NAME).toLowerCase();
  // A name that only lacks a part, such as its toolbox, counts as one edit away.
  const gapTo = (name: string) => name.includes(text) || text.includes(name) ? 1 : distance(text, name);
  return candidates.map(({ name }) => ({ name, gap: gapTo(name.toLowerCase()) }))
    .sort((one, other) => one.gap - other.gap)
    .slice(0, SUGGESTIONS)
    .map(({ name }) => name);
}

/** True if two names differ only in letter case and separators, or longer ones in one more letter. */
export function isMisspelling(given: string, name: string): boolean {
  const [one, other] = [given.slice(0, LONGEST_NAME), name].map((text) => text.toLowerCase().replace(/[_-]/g, ""));
  return distance(one, other) <= (other.length > 3 ? 1 : 0);
}

export function suggesting(message: string, nearest: readonly string[]): string {
  if (nearest.length === 0) return message;
  return `${message}: the nearest ${nearest.length === 1 ? "is" : "are"} ${
    nearest.map((name) => `"${name}"`).join(", ")
  }`;
}

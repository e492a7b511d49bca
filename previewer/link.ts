// The query is the page's whole state, so that any state is a link.

export const THEMES = ["light", "dark"] as const;
export const VIEWPORTS = ["desktop", "tablet", "mobile"] as const;

/** The setting that picks a controller's endpoint. */
export const SERVER = "mcp.path";

type Theme = (typeof THEMES)[number];
type Viewport = (typeof VIEWPORTS)[number];

export function currentQuery(): URLSearchParams {
  return new URLSearchParams(location.search);
}

/** Replaces the query's entries whose names `isReplaced` picks. */
export function updateQuery(isReplaced: (name: string) => boolean, entries: readonly [string, string][]): void {
  const url = new URL(location.href);
  url.search = String(
    new URLSearchParams([...[...url.searchParams].filter(([name]) => !isReplaced(name)), ...entries]),
  );
  history.replaceState(null, "", url);
}

export function setSetting(setting: "theme" | "viewport_size", value: string): void {
  updateQuery((name) => name === setting, [[setting, value]]);
}

export function isHeader(name: string): boolean {
  return name.startsWith("header.");
}

export function isSetting(name: string): boolean {
  return name === "theme" || name === "viewport_size" || name === SERVER || isHeader(name);
}

function chosen<Choice extends string>(setting: string, choices: readonly Choice[]): Choice | undefined {
  const text = currentQuery().get(setting)?.toLowerCase();
  return choices.find((choice) => choice === text);
}

export function currentTheme(): Theme {
  return chosen("theme", THEMES) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
}

export function currentViewport(): Viewport {
  return chosen("viewport_size", VIEWPORTS) ?? "desktop";
}

export function currentHeaders(): [string, string][] {
  return [...currentQuery()].filter(([name]) => isHeader(name)).map(([name, value]) => [name.slice(7), value]);
}

/** A warning for each setting in the query whose value is not one of its choices. */
export function unknownSettings(): string[] {
  const query = currentQuery();
  return Object.entries({ theme: THEMES, viewport_size: VIEWPORTS })
    .filter(([name, choices]) => query.get(name) && !chosen<string>(name, choices))
    .map(([name, choices]) => `Cannot use "${query.get(name)}" as ${name}: use ${choices.join(", ")}`);
}

/** The address of another page of the previewer, with this page's settings. An empty value in `more` drops one. */
export function linkTo(path: string, more: Record<string, string> = {}): string {
  const kept = [...currentQuery()].filter(([name]) => isSetting(name) && !Object.hasOwn(more, name));
  const settings = String(new URLSearchParams([...kept, ...Object.entries(more).filter(([, value]) => value)]));
  return settings ? `${path}?${settings}` : path;
}

export function resolve(path: string): URL {
  return new URL(path, location.href);
}

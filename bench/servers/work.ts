// What every server in the benchmark does, so that they differ only in how a request reaches it.

import process from "node:process";

export const API_KEY = "benchmark-key";
export const port: number = Number(process.env.PORT);

/** The paths of the routes beside the measured ones, in groups of ten. Each takes what the measured GET takes. */
export const otherGroups: string[] = Array.from(
  { length: Number(process.env.ROUTES ?? 10) / 10 },
  (_, index) => `group${index}`,
);
export const OTHER_ACTIONS = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"] as const;

export interface NewItem {
  name: string;
  price: number;
  tags: string[];
}

export function showItem(id: number, view: string): { id: number; name: string; view: string } {
  return { id, name: `Item ${id}`, view };
}

export function createItem({ name, price, tags }: NewItem): NewItem & { id: number } {
  return { id: 1, name, price, tags };
}

/** Serves a fetch handler on whichever runtime this is. */
export function listen(fetch: (request: Request) => Response | Promise<Response>): void {
  const { Bun, Deno } = globalThis as unknown as Record<string, { serve(...args: unknown[]): unknown }>;
  if (Bun) Bun.serve({ hostname: "127.0.0.1", port, fetch });
  else Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, fetch);
}

export interface Row {
  id: number;
  name: string;
  price: number;
  inStock: boolean;
  updatedAt: string;
}

export const rows: Row[] = Array.from(
  { length: 100 },
  (_, id) => ({ id, name: `Item ${id}`, price: id + 0.5, inStock: id % 3 > 0, updatedAt: "2027-01-31T09:30:00Z" }),
);

export const ORIGIN = "https://app.example.com";
export const LIMIT = { points: 1e9, duration: 60 };
export const SECURITY_HEADERS = {
  "content-security-policy": "default-src 'self'; base-uri 'self'; object-src 'none'",
  "strict-transport-security": "max-age=31536000",
  "x-content-type-options": "nosniff",
  "x-frame-options": "SAMEORIGIN",
  "referrer-policy": "same-origin",
};

/** A log that goes nowhere, but whose lines must still be made. */
export const sink = { characters: 0, write: (line: unknown): void => void (sink.characters += String(line).length) };

export function logRequest({ method, url }: Request, status: unknown, started: number, id: unknown, ip?: string): void {
  const [path, ms] = [url.slice(url.indexOf("/", 8)), Math.round((performance.now() - started) * 10) / 10];
  sink.write(JSON.stringify({ time: new Date().toISOString(), method, path, status, ms, ip, id }));
}

/** The client's address, from what the runtime passes beside the request. */
export function addressOf(request: Request, info: unknown): string | undefined {
  const given = info as { requestIP?(request: Request): { address: string }; remoteAddr?: { hostname: string } };
  return given?.requestIP?.(request).address ?? given?.remoteAddr?.hostname;
}

import { createHash } from "node:crypto";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { lookup } from "mrmime";
import { isObject } from "../protocol/json-rpc.ts";

/** What a host is told about a card, as `_meta.ui`. */
export interface UiMeta {
  /** The origins that the card may reach. Without them it can reach none. */
  readonly csp?: {
    readonly connectDomains?: readonly string[];
    readonly resourceDomains?: readonly string[];
    readonly frameDomains?: readonly string[];
    readonly baseUriDomains?: readonly string[];
  };
  /** The browser features that it asks for, each as `{}`. */
  readonly permissions?: Readonly<Partial<Record<"camera" | "microphone" | "geolocation" | "clipboardWrite", object>>>;
  /** The origin that it would like to run on, in the host's own format. */
  readonly domain?: string;
  /** Whether the host should draw a border around it. */
  readonly prefersBorder?: boolean;
}

export interface Card {
  /** It changes with the content, so that no host shows an old copy. */
  readonly uri: string;
  readonly html: string;
  readonly meta: UiMeta | undefined;
}

export const CARD_EXTENSION = "io.modelcontextprotocol/ui";
export const CARD_TYPE = "text/html;profile=mcp-app";
const CSP_LISTS = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"];

/** The folder of cards and icons. Nothing outside it is read, by `..` or by a link. */
export class CardFolder {
  readonly base: string;
  readonly #meta: UiMeta | undefined;
  readonly #cards = new Map<string, { readonly stamp: string; readonly card: Card }>();
  readonly #dataUris = new Map<string, string | undefined>();

  constructor(base: string | URL, meta: UiMeta | undefined) {
    this.base = /^file:/.test(String(base)) ? fileURLToPath(base) : resolve(String(base));
    if (!statSync(this.base, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`Cannot use "${this.base}" as uiBase: there is no such folder`);
    }
    this.#meta = meta && checkedMeta(meta, "uiMeta");
  }

  /** The card as its files are now. They are read again only when they have changed. */
  card(path: string): Card {
    const file = path.endsWith(".html") ? this.#find(path) : undefined;
    if (!file) throw new Error(`Cannot serve the card "${join(this.base, path)}": it must be an .html file in uiBase`);
    const sidecar = this.#find(path.replace(/\.html$/, ".meta.json")) ?? this.#find(`${path}.meta.json`);
    const stamp = [file, ...sidecar ? [sidecar] : []].map(stampOf).join();
    const known = this.#cards.get(path);
    if (known?.stamp === stamp) return known.card;

    const html = readText(file);
    const meta = sidecar ? { ...this.#meta, ...readMeta(sidecar) } : this.#meta;
    const hash = createHash("sha256").update(JSON.stringify([html, meta])).digest("hex").slice(0, 12);
    const card = { uri: `${cardAddress(path)}?v=${hash}`, html, meta };
    this.#cards.set(path, { stamp, card });
    return card;
  }

  /** A file as a `data:` URI, or `undefined` if the folder does not hold it. */
  dataUri(path: string): string | undefined {
    if (!this.#dataUris.has(path)) {
      const file = this.#find(path);
      const type = lookup(path) ?? "application/octet-stream";
      this.#dataUris.set(path, file && `data:${type};base64,${readFileSync(file, "base64")}`);
    }
    return this.#dataUris.get(path);
  }

  #find(path: string): string | undefined {
    const candidate = join(this.base, path);
    if (!statSync(candidate, { throwIfNoEntry: false })?.isFile()) return undefined;
    const file = realpathSync(candidate);
    const inside = relative(realpathSync(this.base), file);
    return inside.split(sep)[0] === ".." || isAbsolute(inside) ? undefined : file;
  }
}

/** A card's URI without its version. */
export function cardAddress(path: string): string {
  return `ui://${path.split("/").filter((part) => part !== "" && part !== ".").map(encodeURIComponent).join("/")}`;
}

function stampOf(file: string): string {
  const { mtimeMs, size } = statSync(file);
  return `${file} ${mtimeMs} ${size}`;
}

function readText(file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (cause) {
    throw new Error(`Cannot read "${file}" as UTF-8 text: ${(cause as Error).message}`, { cause });
  }
}

function readMeta(file: string): UiMeta {
  const text = readText(file);
  try {
    return checkedMeta(JSON.parse(text), `"${file}"`);
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw new SyntaxError(`Cannot read "${file}" as JSON: ${cause.message}`, { cause });
  }
}

/** Throws for metadata that a host would refuse or ignore. Unknown members are allowed, as hosts add their own. */
function checkedMeta(meta: unknown, source: string): UiMeta {
  const fault = faultIn(meta);
  if (fault) throw new TypeError(`Cannot use ${source}: ${fault}`);
  return meta as UiMeta;
}

function faultIn(meta: unknown): string | undefined {
  if (!isObject(meta)) return "it must hold an object";
  const { csp = {}, permissions = {}, domain = "", prefersBorder = true } = meta;
  if (!isObject(csp) || !Object.entries(csp).every(isOriginList)) {
    return `"csp" must hold lists of origins, named ${CSP_LISTS.join(", ")}`;
  }
  if (!isObject(permissions) || !Object.values(permissions).every((value) => isObject(value ?? {}))) {
    return '"permissions" must look like { "camera": {} }';
  }
  if (typeof domain !== "string") return '"domain" must be a string';
  return typeof prefersBorder === "boolean" ? undefined : '"prefersBorder" must be true or false';
}

function isOriginList([name, list = []]: [string, unknown]): boolean {
  return CSP_LISTS.includes(name) && Array.isArray(list) && list.every((origin) => typeof origin === "string");
}

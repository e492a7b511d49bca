import type { Verb } from "../../core/mod.ts";
import { checkOptions, is, type Rules } from "../../util/mod.ts";
import type { Behaviour, McpSpec } from "../config/decorators.ts";
import { isObject } from "../protocol/json-rpc.ts";
import { isPortableName } from "./names.ts";

/** A tool's `annotations`. */
export interface Hints {
  readonly readOnlyHint: boolean;
  readonly destructiveHint?: boolean;
  readonly idempotentHint?: boolean;
  readonly openWorldHint?: boolean;
}

const HINTS: Readonly<Record<Behaviour, Partial<Hints>>> = {
  read_only: { readOnlyHint: true },
  additive: { readOnlyHint: false, destructiveHint: false },
  destructive: { readOnlyHint: false, destructiveHint: true },
  idempotent: { idempotentHint: true },
  open_world: { openWorldHint: true },
  closed_world: { openWorldHint: false },
};

const BEHAVIOUR_OF_VERB: Partial<Record<Verb, readonly Behaviour[]>> = {
  GET: ["read_only"],
  PUT: ["idempotent"],
  DELETE: ["destructive", "idempotent"],
};

const COMMON_RULES: Rules<Omit<McpSpec, "endpoint" | "resource" | "subscribe">> = {
  hide: is.flag,
  root: is.flag,
  name: is.text,
  title: is.text,
  behaviour: is.anything,
  visibility: is.anything,
  ui: is.text,
  summary: is.either(is.text, is.callback),
  confirm: is.flag,
  meta: is.object,
  mimeType: is.text,
  cacheTtl: is.anything,
  longRunning: is.flag,
  maxBytes: is.anything,
};
const RULES = {
  class: { ...COMMON_RULES, endpoint: is.either(is.flag, is.text) },
  method: { ...COMMON_RULES, resource: is.text, subscribe: is.flag },
};

export function hintsFor(verb: Verb, behaviour: readonly Behaviour[] = BEHAVIOUR_OF_VERB[verb] ?? []): Hints {
  return Object.assign({ readOnlyHint: false }, ...behaviour.map((word) => HINTS[word]));
}

/** Throws for a mistake in the options of `@Mcp`, and otherwise returns them. */
export function checkedSpec(spec: McpSpec, place: "class" | "method"): McpSpec {
  const { name, behaviour, visibility, cacheTtl = 0, maxBytes = 1 } = spec;
  checkOptions(`@Mcp on a ${place}`, spec, RULES[place]);
  if (name !== undefined && !isPortableName(name)) {
    throw new TypeError(`clients cannot load the name "${name}": use 1 to 64 letters, digits, "_" and "-"`);
  }
  if (visibility !== undefined && visibility !== "card" && visibility !== "model") {
    throw new TypeError(`"${visibility}" is not a visibility: use "card" or "model"`);
  }
  if (!Number.isSafeInteger(cacheTtl) || cacheTtl < 0) {
    throw new RangeError(`cacheTtl is ${cacheTtl}: give a whole number of milliseconds`);
  }
  if (!(maxBytes >= 1)) throw new RangeError(`maxBytes is ${maxBytes}: give a number above 0`);
  if (spec.subscribe && spec.resource === undefined) throw new TypeError(`"subscribe" needs a "resource": add its URI`);
  if (behaviour) checkBehaviour(behaviour);
  if (spec.meta) checkMeta(spec.meta);
  return spec;
}

function checkMeta(meta: Readonly<Record<string, unknown>>): void {
  const { ui = {} } = meta;
  if (!isObject(ui) || "resourceUri" in ui || "visibility" in ui || "ui/resourceUri" in meta) {
    throw new TypeError(
      `"meta" cannot name the tool's card or say who calls it: use the options "ui" and "visibility"`,
    );
  }
  try {
    JSON.stringify(meta);
  } catch (cause) {
    throw new TypeError(`"meta" must be JSON: ${(cause as Error).message}`, { cause });
  }
}

function checkBehaviour(behaviour: readonly Behaviour[]): void {
  if (!Array.isArray(behaviour) || !behaviour.every((word) => Object.hasOwn(HINTS, word))) {
    throw new TypeError(
      `${JSON.stringify(behaviour)} is not a behaviour: list any of ${Object.keys(HINTS).join(", ")}`,
    );
  }
  const disagree = (one: Behaviour, other: Behaviour) =>
    Object.entries(HINTS[one]).some(([hint, value]) => HINTS[other][hint as keyof Hints] === !value);
  for (const word of behaviour) {
    const rival = behaviour.find((other) => disagree(word, other));
    if (rival) throw new TypeError(`a tool cannot be both "${word}" and "${rival}": drop one from its behaviour`);
  }
}

export function maxBytesOf(spec: McpSpec): number {
  return spec.maxBytes ?? 32 * 1024 * 1024;
}

/** True if `maxResultBytes` bounds the tool's result. A card's or a long call's is bounded by `maxBytes`. */
export function isReadByModel({ ui, visibility, longRunning }: McpSpec): boolean {
  return ui === undefined && visibility !== "card" && !longRunning;
}

const rawJson = (JSON as { rawJSON?: (text: string) => unknown }).rawJSON!;

// An escape is matched so that its quote is passed over. An integer of more than 309 digits is read as infinity.
const QUOTE_OR_LONG_INTEGER = /\\["\\]|"|(?<![\d.eE+-])-?\d{16,309}(?![\d.eE])/g;

/** With `exactIntegers`, an integer that a number cannot hold becomes a bigint. */
export function parseJson(text: string, maxDepth: number, exactIntegers: boolean): unknown {
  const value = JSON.parse(text);
  // Each level takes two characters.
  if (text.length > 2 * maxDepth) checkDepth(value, maxDepth);
  return exactIntegers && /\d{16}/.test(text) ? withExactIntegers(value, text) : value;
}

/** Text that `parseJson` refuses stays text, so that the check that follows can say what it expected. */
export function parseIfJson(text: string, maxDepth: number, exactIntegers: boolean): unknown {
  try {
    return parseJson(text, maxDepth, exactIntegers);
  } catch {
    return text;
  }
}

/** Refuses a value that is nested more deeply than the limit, which includes any cycle. */
export function checkDepth(value: unknown, maxDepth: number, depth = 1): void {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return;
  if (depth > maxDepth) throw new RangeError(`it is nested deeper than the limit of ${maxDepth} levels (jsonDepth)`);
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item === "object") checkDepth(item, maxDepth, depth + 1);
    return;
  }
  // This makes no list of keys or values for each object, which would take half as long as parsing did.
  for (const key in value) {
    const inner: unknown = value[key as never];
    if (typeof inner === "object") checkDepth(inner, maxDepth, depth + 1);
  }
}

/** A bigint becomes a string of digits, which every JSON reader keeps exact, and bytes become base64. */
export function toJson(value: unknown): string {
  // A replacer is several times slower, and even a walk adds half. So both wait for a sign of bytes in the plain text.
  try {
    if (!hasOwnBytes(value)) {
      const text = JSON.stringify(value) ?? "null";
      const mayHoldBytes = text.includes('0":') || text.includes("{}") || text.includes('Buffer"');
      if (!mayHoldBytes || !holdsBytes(value)) return text;
    }
  } catch {
    // It holds a bigint. Any other error is thrown again below.
  }
  return JSON.stringify(value, replace) ?? "null";
}

/** As {@link toJson}, for a value that is known to hold no bytes. */
export function plainToJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    return toJson(value);
  }
}

/** True for the values that JSON carries in base64. */
export function isBytes(value: unknown): value is Uint8Array | ArrayBuffer | DataView {
  return value instanceof Uint8Array || value instanceof ArrayBuffer || value instanceof DataView;
}

/** Large bytes are mostly a property of the result itself, and would be slow to write first as a list of numbers. */
function hasOwnBytes(value: unknown): boolean {
  if (typeof value !== "object" || Array.isArray(value)) return false;
  for (const key in value) {
    const inner: unknown = value[key as never];
    if (typeof inner === "object" && ArrayBuffer.isView(inner)) return true;
  }
  return false;
}

function holdsBytes(value: unknown): boolean {
  if (typeof value !== "object" || value === null || value instanceof Date) return false;
  // What a `toJSON` gives is left for the replacer to see.
  return isBytes(value) || "toJSON" in value || (Array.isArray(value) ? value : Object.values(value)).some(holdsBytes);
}

function replace(this: Record<string, unknown>, key: string, written: unknown): unknown {
  if (typeof written !== "object") return typeof written === "bigint" ? String(written) : written;
  // A `Buffer` has been through its own `toJSON` by now.
  const bytes = isBytes(written) ? written : this[key];
  if (!isBytes(bytes)) return written;
  const view = bytes instanceof ArrayBuffer ? new DataView(bytes) : bytes;
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength).toBase64();
}

/** A bigint is written as the integer that `parseJson` read it from. */
export function toExactJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    // A replacer is slow, so it is used only once a bigint has made the plain call throw.
    return JSON.stringify(value, (_key, inner) => typeof inner === "bigint" ? exactInteger(inner) : inner);
  }
}

/** What `JSON.stringify` writes as this integer, with no need of a replacer. */
export function exactInteger(integer: bigint): unknown {
  return rawJson(String(integer));
}

/**
 * Parses the text again with its long integers in quotes, and takes their digits from there. A reviver could give them
 * too, but takes many seconds over a long list.
 */
function withExactIntegers(value: unknown, text: string): unknown {
  let isInString = false;
  const quoted = text.replace(QUOTE_OR_LONG_INTEGER, (token) => {
    if (token === '"') isInString = !isInString;
    else if (!isInString && !Number.isSafeInteger(Number(token))) return `"${token}"`;
    return token;
  });
  return quoted.length === text.length ? value : restoreIntegers(value, JSON.parse(quoted));
}

function restoreIntegers(value: unknown, twin: unknown): unknown {
  if (typeof twin === "string") return Number.isInteger(value) ? BigInt(twin) : value;
  if (typeof value !== "object" || value === null) return value;
  const [target, source] = [value, twin] as Record<string | number, unknown>[];
  const restore = (key: string | number): void => {
    if (target[key] !== source[key]) target[key] = restoreIntegers(target[key], source[key]);
  };
  if (Array.isArray(value)) value.forEach((_item, at) => restore(at));
  else Object.keys(value).forEach(restore);
  return value;
}

/** The value as plain `JSON.parse` would have read it: with numbers in place of big integers. */
export function withRoundedIntegers(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return typeof value === "bigint" ? Number(value) : value;
  return hasBigInt(value) ? JSON.parse(toExactJson(value)) : value;
}

function hasBigInt(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "bigint";
  return Array.isArray(value)
    ? value.some(hasBigInt)
    : Object.keys(value).some((key) => hasBigInt(value[key as never]));
}

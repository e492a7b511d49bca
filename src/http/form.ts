import { charsetOf, decodeText, type Incoming, limitedBody, readBytes, refuseCompressed } from "./body.ts";
import { essenceOf, MULTIPART, URL_ENCODED } from "./codecs.ts";
import { decodeField, Fields } from "./fields.ts";
import { readMultipart } from "./multipart.ts";
import { malformedBody } from "./param-errors.ts";

const lenient = new TextDecoder();
/** The value of each byte as a hexadecimal digit, or `NaN`. */
const HEX = Array.from({ length: 256 }, (_, code) => parseInt(String.fromCharCode(code), 16));

export function hasForm(incoming: Incoming): boolean {
  const type = essenceOf(incoming.header("content-type") ?? "");
  return type === URL_ENCODED || type === MULTIPART;
}

export async function readForm(
  incoming: Incoming,
  limits: Readonly<Record<"bodyBytes" | "multipartBytes" | "fields", number>>,
  maxBodyBytes: number | undefined,
): Promise<Fields> {
  const type = incoming.header("content-type")!;
  refuseCompressed(incoming);
  if (essenceOf(type) === MULTIPART) {
    const body = limitedBody(incoming, maxBodyBytes ?? limits.multipartBytes, "multipartBytes");
    return await readMultipart(body, type, limits.fields);
  }
  const bytes = await readBytes(incoming, maxBodyBytes ?? limits.bodyBytes);
  const charset = charsetOf(type) ?? charsetField(bytes);
  // An escape stands for a byte in the form's charset, so each field is decoded only once it is unescaped.
  const isLegacy = charset !== undefined && !charset.startsWith("utf");
  const text = isLegacy ? byteString(bytes) : decodeText(bytes, charset);
  // What `curl -d '{…}'` sends.
  if (/^\s*(\{|\[[^=]*$)/.test(text)) {
    throw malformedBody("It looks like JSON but is sent as a form: set Content-Type to application/json");
  }
  // ASCII reads as UTF-16 without an error, and would give one field that nothing declares.
  if (charset?.startsWith("utf-16") && /^[^=]+$/.test(text)) {
    throw malformedBody(`Cannot read it as a form in ${charset}`);
  }
  const decode = isLegacy ? (field: string) => decodeText(unescaped(field), charset) : charset ? strictUtf8 : undefined;
  return Fields.parse(withoutLastLineBreak(text), 0, limits.fields, "form", decode);
}

/** A form that is sent from a file ends with a line break. One that is part of a value is escaped. */
function withoutLastLineBreak(text: string): string {
  const end = text.trimEnd().length;
  const at = text.slice(end).search(/[\r\n]/);
  return at < 0 ? text : text.slice(0, end + at);
}

/** A browser names its charset only in a hidden input called `_charset_`. */
function charsetField(bytes: Uint8Array): string | undefined {
  return /(?:^|&)_charset_=([\w-]+)/.exec(lenient.decode(bytes))?.[1].toLowerCase();
}

function strictUtf8(field: string): string {
  const text = decodeField(field);
  return text.includes("\ufffd") ? decodeText(unescaped(byteString(new TextEncoder().encode(field)))) : text;
}

/** One character for each byte. */
function byteString(bytes: Uint8Array): string {
  return new TextDecoder("utf-16le").decode(new Uint16Array(bytes));
}

/** The bytes that a field stands for, given one character for each byte that was sent. */
function unescaped(field: string): Uint8Array {
  const bytes = new Uint8Array(field.length);
  let length = 0;
  for (let at = 0; at < field.length; at++) {
    const escape = field[at] === "%" ? HEX[field.charCodeAt(at + 1)] * 16 + HEX[field.charCodeAt(at + 2)] : NaN;
    bytes[length++] = escape >= 0 ? escape : field[at] === "+" ? 0x20 : field.charCodeAt(at);
    if (escape >= 0) at += 2;
  }
  return bytes.subarray(0, length);
}

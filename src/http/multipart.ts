import type { MultipartPart } from "@remix-run/multipart-parser";
import { clip } from "../util/mod.ts";
import { charsetOf, decodeText, readAtLeast } from "./body.ts";
import { HttpError } from "./errors.ts";
import { Fields, JsonPart, tooManyFields } from "./fields.ts";
import { baseName } from "./file-name.ts";
import { malformedBody } from "./param-errors.ts";

// The multipart parser keeps each chunk that it is given, so tiny ones are joined first.
const MIN_CHUNK = 16 * 1024;

type Library = typeof import("@remix-run/multipart-parser");

export async function readMultipart(body: ReadableStream<Uint8Array>, type: string, maxParts: number): Promise<Fields> {
  const multipart = await import("@remix-run/multipart-parser");
  const boundary = multipart.getMultipartBoundary(type);
  if (!boundary) throw malformedBody("Cannot read it as multipart: its Content-Type names no boundary");
  const parts: MultipartPart[] = [];
  const reader = body.getReader();
  try {
    const parser = new multipart.MultipartParser(boundary, { maxParts, maxFileSize: Infinity, maxTotalSize: Infinity });
    for (let chunk; (chunk = await readAtLeast(reader, MIN_CHUNK)).length > 0;) {
      for (const part of parser.write(chunk)) parts.push(readable(part));
    }
    parser.finish();
  } catch (error) {
    if (error instanceof multipart.MaxPartsExceededError) throw tooManyFields("form", maxParts);
    if (error instanceof multipart.MultipartParseError) {
      throw malformedBody(`Cannot read it as multipart: ${error.message}. Its lines must end in CRLF`);
    }
    throw error;
  }
  // A browser names its charset only in a hidden input called `_charset_`, which may come last.
  const named = parts.find(({ name }) => name === "_charset_");
  const charset = (named && decodeText(named.bytes).toLowerCase()) || charsetOf(type);
  const fields = new Fields("form");
  for (const part of parts) addPart(multipart, fields, part, charsetOf(part.headers["content-type"]) ?? charset);
  return fields;
}

/** The name that a `Content-Disposition` header gives a file. */
export async function fileNameIn(disposition: string): Promise<string | undefined> {
  return namesIn(await import("@remix-run/multipart-parser"), disposition).filename;
}

/** Refuses a part whose headers cannot be read, or say that its content is encoded. */
function readable(part: MultipartPart): MultipartPart {
  const headers = asUtf8(() => part.headers, "a field name, file name or header of a part");
  const coding = [headers["content-transfer-encoding"], headers["content-encoding"]]
    .find((coding) => coding && !/^([78]bit|binary|identity)$/i.test(coding));
  if (!coding) return part;
  const name = clip(part.name ?? "", 200);
  throw new HttpError(415, `Cannot read the part "${name}" in the encoding "${clip(coding, 50)}": send it as it is`);
}

function addPart(library: Library, fields: Fields, part: MultipartPart, charset = "utf-8"): void {
  const { name = "", filename } = namesIn(library, part.headers["content-disposition"] ?? "");
  const [isFile, type] = [filename !== undefined || part.isFile, part.mediaType];
  // A file input that was left empty sends a part with no name and no content.
  if (isFile && !filename && part.size === 0) return;
  const what = `the field "${clip(name, 200)}"`;
  const text = () => charset === "utf-8" ? asUtf8(() => part.text, what) : decodeText(part.bytes, charset, what);
  const value = isFile ? new File(part.content as BlobPart[], baseName(filename || name), { type }) : text();
  fields.add(name, /[/+]json$/i.test(type ?? "") ? new JsonPart(value, text) : value);
}

/** Browsers write a quote or a line break in a name as `%22`, `%0D` or `%0A`, and a backslash as it is. */
function namesIn({ MultipartPart }: Library, disposition: string): Record<"name" | "filename", string | undefined> {
  // Other clients escape with a backslash, as the parser expects, but only a backslash or a quote inside the name.
  const escaped = disposition.replace(/\\(?:\\|"(?!$|; ?filename))?/g, (match) => match === "\\" ? "\\\\" : match);
  const { name, filename } = new MultipartPart(new TextEncoder().encode(`content-disposition: ${escaped}`), []);
  const unescape = (text: string | undefined) => text?.replace(/%(22|0D|0A)/g, decodeURIComponent);
  return { name: unescape(name), filename: disposition.includes("filename*=") ? filename : unescape(filename) };
}

/** The parser decodes text when it is first read, and throws a `TypeError` for bytes that are not UTF-8. */
function asUtf8<Value>(read: () => Value, what: string): Value {
  try {
    return read();
  } catch {
    throw malformedBody(`Cannot read it as multipart: ${what} is not UTF-8 text`);
  }
}

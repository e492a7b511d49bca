import type { MultipartPart } from "@remix-run/multipart-parser";
import { type Incoming, limitedBody, readAtLeast, readText } from "./body.ts";
import { essenceOf, MULTIPART, URL_ENCODED } from "./codecs.ts";
import { Fields, tooManyFields } from "./fields.ts";
import { baseName } from "./file-name.ts";
import { malformedBody } from "./param-errors.ts";

// The multipart parser keeps each chunk that it is given, so tiny ones are joined first.
const MIN_CHUNK = 16 * 1024;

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
  if (essenceOf(type) === MULTIPART) {
    const body = limitedBody(incoming, maxBodyBytes ?? limits.multipartBytes, "multipartBytes");
    return await readMultipart(body, type, limits.fields);
  }
  const text = await readText(incoming, type, maxBodyBytes ?? limits.bodyBytes, String);
  // What `curl -d '{…}'` sends.
  if (/^\s*(\{|\[[^=]*$)/.test(text)) {
    throw malformedBody("It looks like JSON but is sent as a form: set Content-Type to application/json");
  }
  return Fields.parse(text, 0, limits.fields, "form");
}

async function readMultipart(body: ReadableStream<Uint8Array>, type: string, maxParts: number): Promise<Fields> {
  const multipart = await import("@remix-run/multipart-parser");
  const boundary = multipart.getMultipartBoundary(type);
  if (!boundary) throw malformedBody("Cannot read it as multipart: its Content-Type names no boundary");
  const fields = new Fields(false);
  const reader = body.getReader();
  try {
    const parser = new multipart.MultipartParser(boundary, { maxParts, maxFileSize: Infinity, maxTotalSize: Infinity });
    for (let chunk; (chunk = await readAtLeast(reader, MIN_CHUNK)).length > 0;) {
      for (const part of parser.write(chunk)) addPart(fields, part);
    }
    parser.finish();
  } catch (error) {
    if (error instanceof multipart.MaxPartsExceededError) throw tooManyFields("form", maxParts);
    if (error instanceof multipart.MultipartParseError) {
      throw malformedBody(`Cannot read it as multipart: ${error.message}`);
    }
    throw error;
  }
  return fields;
}

function addPart(fields: Fields, part: MultipartPart): void {
  asUtf8(() => part.headers, "a field name, file name or header of a part");
  const { name = "", filename } = part;
  if (!part.isFile) fields.add(name, asUtf8(() => part.text, `the field "${name}"`));
  // A file input that was left empty sends a part with no name and no content.
  else if (filename || part.size > 0) {
    fields.add(name, new File(part.content as BlobPart[], baseName(filename || name), { type: part.mediaType }));
  }
}

/** The parser decodes text when it is first read, and throws a `TypeError` for bytes that are not UTF-8. */
function asUtf8<Value>(read: () => Value, what: string): Value {
  try {
    return read();
  } catch {
    throw malformedBody(`Cannot read it as multipart: ${what} is not UTF-8 text`);
  }
}

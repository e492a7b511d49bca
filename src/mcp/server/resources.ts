import { Buffer } from "node:buffer";
import { essenceOf, isJsonType } from "../../http/mod.ts";
import { failureOf, isSuccess, type Output } from "../calls/output.ts";
import type { McpRequest } from "../calls/request.ts";
import { callRoute } from "../calls/route-call.ts";
import type { Resource } from "../catalogue/catalogue.ts";
import { maxBytesOf } from "../catalogue/spec.ts";
import type { UriMatch } from "../catalogue/template.ts";
import { CARD_TYPE, cardAddress } from "../config/cards.ts";
import { clipped, ERROR, JsonRpcError, quoted, type Result, stringParam } from "../protocol/json-rpc.ts";
import { note, UNKNOWN_NAME } from "../tools/observe.ts";

export async function listResources(request: McpRequest): Promise<Result> {
  const resources = await entriesOf(request, true);
  const cards = (await visibleCards(request)).map((path) => {
    const { uri, meta } = request.mount.cards!.card(path);
    return { uri, name: path, mimeType: CARD_TYPE, _meta: meta && { ui: meta } };
  });
  return request.cacheable({ resources: [...resources, ...cards] });
}

export async function listTemplates(request: McpRequest): Promise<Result> {
  return request.cacheable({ resourceTemplates: await entriesOf(request, false) });
}

export async function readResource(request: McpRequest): Promise<Result> {
  const uri = stringParam(request.params, "uri");
  if (uri.startsWith("ui://")) return readCard(request, uri);
  const found = await findResource(request, uri);
  if (!found) throw unknown(request, uri);
  const { resource, args } = found;
  const output = await callRoute(request, resource, args, uri);
  if (output.status === 404) throw notFound(request, uri);
  if (!isSuccess(output)) throw failureOf(output);
  return request.cacheable({ contents: [contentsOf(uri, resource, output)] }, resource.spec.cacheTtl ?? 0, true);
}

/** The resource that a URI names, if this caller may see it. */
export async function findResource(
  request: McpRequest,
  uri: string,
): Promise<UriMatch & { resource: Resource } | undefined> {
  const best = bestMatch(request.catalogue.resources, uri, request);
  return await request.ifVisible(best?.resource) && best;
}

/** The resource whose template fits a URI most closely, whoever asks. */
export function bestMatch(
  resources: readonly Resource[],
  uri: string,
  reader: Pick<McpRequest, "pathParams" | "fromText">,
): UriMatch & { resource: Resource } | undefined {
  return resources
    .flatMap((resource) => {
      const match = resource.template.match(uri, reader);
      return match ? [{ ...match, resource }] : [];
    })
    .sort((one, other) => other.resource.template.specificity - one.resource.template.specificity)[0];
}

async function entriesOf(request: McpRequest, fixed: boolean): Promise<object[]> {
  const definitions = await request.mount.definitions();
  const resources = await request.visibleAmong(
    request.catalogue.resources.filter(({ template }) => template.isFixed === fixed),
  );
  return resources.map((resource) => definitions.resource(resource, request));
}

function contentsOf(uri: string, { spec }: Resource, output: Output): object {
  const { contentType, spool, bytes, truncated } = output;
  const limit = maxBytesOf(spec);
  if (truncated ? !spec.longRunning : Buffer.byteLength(output.text ?? "") > limit) {
    throw new JsonRpcError(ERROR.internal, `The resource is larger than the limit of ${limit} bytes (maxBytes)`);
  }
  const mimeType = spec.mimeType ?? (contentType && essenceOf(contentType));
  const head = { uri, mimeType, _meta: truncated ? { truncated } : undefined };
  if (spool || bytes) return { ...head, [output.isBinary ? "blob" : "text"]: spool ?? bytes!.toBase64() };
  const text = output.text ?? "";
  // A route that returns a string for a text resource means that string, and not its JSON with the quotes.
  const isQuoted = text.startsWith('"') && isJsonType(contentType) && !isJsonType(mimeType) && !truncated;
  return { ...head, text: isQuoted ? JSON.parse(text) : text };
}

/** The URI only picks among the cards that tools name, so it never becomes a path. */
async function readCard(request: McpRequest, uri: string): Promise<Result> {
  // The version is ignored, so that a host with an old list gets the present card.
  const [address] = uri.split("?", 1);
  const path = (await visibleCards(request)).find((path) => cardAddress(path) === address);
  if (path === undefined) throw unknown(request, uri);
  note(request, { operation: address });
  const { html, meta } = request.mount.cards!.card(path);
  return request.cacheable({ contents: [{ uri, mimeType: CARD_TYPE, text: html, _meta: meta && { ui: meta } }] });
}

/** The paths of the cards that the caller's tools show. */
async function visibleCards(request: McpRequest): Promise<string[]> {
  const tools = await request.visibleAmong(
    request.catalogue.tools.values().filter(({ spec }) => spec.ui !== undefined),
  );
  return [...new Set(tools.map(({ spec }) => spec.ui!))];
}

function unknown(request: McpRequest, uri: string): JsonRpcError {
  note(request, UNKNOWN_NAME);
  return notFound(request, uri);
}

function notFound({ isModern }: McpRequest, uri: string): JsonRpcError {
  const code = isModern ? ERROR.invalidParams : ERROR.legacyResourceNotFound;
  return new JsonRpcError(code, `Unknown resource ${quoted(uri)}`, { uri: clipped(uri) });
}

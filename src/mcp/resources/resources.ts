import { Buffer } from "node:buffer";
import { essenceOf } from "../../http/codecs.ts";
import { invoke } from "../calls/invoke.ts";
import { failureOf, isJsonType, isSuccess, maxBytesOf, type Output } from "../calls/output.ts";
import { listCards, readCard } from "../cards/resources.ts";
import type { Resource } from "../catalogue/items.ts";
import {
  clipped,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  LEGACY_RESOURCE_NOT_FOUND,
  quoted,
  RpcError,
} from "../protocol/errors.ts";
import { stringParam } from "../protocol/message.ts";
import { enclose, type JsonText, membersOf, type Result } from "../protocol/result.ts";
import type { Rpc } from "../rpc.ts";
import type { UriMatch } from "./template.ts";

export async function listResources(rpc: Rpc): Promise<Result> {
  return rpc.cacheable(membersOf({ resources: [...await entriesOf(rpc, true), ...await listCards(rpc)] }));
}

export async function listTemplates(rpc: Rpc): Promise<Result> {
  return rpc.cacheable(membersOf({ resourceTemplates: await entriesOf(rpc, false) }));
}

export async function readResource(rpc: Rpc): Promise<Result> {
  const uri = stringParam(rpc.params, "uri");
  const card = uri.startsWith("ui://") ? await readCard(rpc, uri) : undefined;
  if (card) return rpc.cacheable(membersOf({ contents: [card] }));

  const found = await findResource(rpc, uri);
  if (!found) throw notFound(rpc, uri);
  const { resource, args } = found;
  const output = await invoke(rpc, resource, args, uri);
  if (output.status === 404) throw notFound(rpc, uri);
  if (!isSuccess(output)) throw failureOf(output);
  return rpc.cacheable(
    enclose('"contents":[', contentsOf(uri, resource, output), "]"),
    resource.spec.cacheTtl ?? 0,
    true,
  );
}

/** The resource that a URI names, if this caller may see it. */
export async function findResource(rpc: Rpc, uri: string): Promise<UriMatch & { resource: Resource } | undefined> {
  const [best] = rpc.catalogue.resources
    .flatMap((resource) => {
      const match = resource.template.match(uri, rpc.exchange);
      return match ? [{ ...match, resource }] : [];
    })
    .sort((one, other) => other.resource.template.specificity - one.resource.template.specificity);
  return await rpc.ifVisible(best?.resource) && best;
}

async function entriesOf(rpc: Rpc, fixed: boolean): Promise<object[]> {
  const definitions = await rpc.site.definitions();
  const resources = await rpc.visibleAmong(
    rpc.catalogue.resources.filter(({ template }) => template.isFixed === fixed),
  );
  return resources.map((resource) => definitions.resource(resource, rpc));
}

function contentsOf(uri: string, { spec }: Resource, output: Output): JsonText {
  const { contentType, spool, bytes, truncated } = output;
  const limit = maxBytesOf(spec);
  if (truncated ? !spec.longRunning : Buffer.byteLength(output.text ?? "") > limit) {
    throw new RpcError(INTERNAL_ERROR, `The resource is larger than the limit of ${limit} bytes (maxBytes)`);
  }
  const mimeType = spec.mimeType ?? (contentType && essenceOf(contentType));
  const head = membersOf({ uri, mimeType, _meta: truncated ? { truncated } : undefined });
  if (spool) return [`{${head},"${spool.isText ? "text" : "blob"}":"`, spool.inString(), '"}'];
  if (bytes) return `{${head},"blob":"${bytes.toBase64()}"}`;
  const text = output.text ?? "";
  // A route that returns a string for a text resource means the string, which its JSON already is.
  const isQuoted = text.startsWith('"') && isJsonType(contentType) && !isJsonType(mimeType) && !truncated;
  return `{${head},"text":${JSON.stringify(isQuoted ? JSON.parse(text) : text)}}`;
}

function notFound({ isModern }: Rpc, uri: string): RpcError {
  const code = isModern ? INVALID_PARAMS : LEGACY_RESOURCE_NOT_FOUND;
  return new RpcError(code, `Unknown resource ${quoted(uri)}`, { data: { uri: clipped(uri) } });
}

import { Buffer } from "node:buffer";
import type { MaybePromise } from "../../util/mod.ts";
import type { Peer } from "../calls/peer.ts";
import { discard, type LongString, serialize } from "../protocol/json.ts";
import { errorResponse, invalidRequest, isId, isObject, type JsonRpcResponse } from "../protocol/json-rpc.ts";
import { OLDEST_VERSION } from "../protocol/versions.ts";
import type { McpServer } from "../server/server.ts";
import type { Answer } from "./response.ts";

/** Answers messages in turn. The responses wait in memory for the last, so past `batchBytes` the rest are refused. */
export async function answerBatch(
  server: McpServer,
  batch: unknown[],
  peer: Peer & { canRefuse?: boolean },
  handle: (message: unknown) => MaybePromise<JsonRpcResponse | undefined> = (message) => server.handle(message, peer),
): Promise<Answer> {
  const { batchBytes, batchMessages } = peer.context.settings.limits;
  const fault = faultIn(batch, peer.version, batchMessages);
  if (fault) return errorResponse(undefined, invalidRequest(fault));

  const notRun = `This request was not run, as the answers before it passed the limit of ${batchBytes} bytes`;
  const pieces: (string | LongString)[] = [];
  let held = 0;
  try {
    for (const message of batch) {
      const response = held > batchBytes && isObject(message) && message.method !== undefined && isId(message.id)
        ? server.refuse(message, peer, invalidRequest(`${notRun} (batchBytes): send it again`))
        : await handle(message);
      if (!response) continue;
      // After an HTTP error a client sends the whole batch again, which would repeat the calls that have run.
      peer.canRefuse = false;
      const parts = [serialize(response)].flat();
      pieces.push(pieces.length === 0 ? "[" : ",", ...parts);
      for (const part of parts) if (typeof part === "string") held += Buffer.byteLength(part);
    }
  } catch (error) {
    discard(pieces);
    throw error;
  }
  if (pieces.length === 0) return undefined;
  pieces.push("]");
  return { batch: pieces.every((piece) => typeof piece === "string") ? pieces.join("") : pieces };
}

function faultIn(batch: readonly unknown[], version: string | undefined, limit: number): string | undefined {
  if ((version ?? OLDEST_VERSION) !== OLDEST_VERSION) {
    return `Only protocol version ${OLDEST_VERSION} has batches: send one message in each request`;
  }
  if (batch.length === 0) return "Expected a batch to hold a message";
  if (batch.length > limit) return `The batch is longer than the limit of ${limit} messages (batchMessages)`;
  const hasInitialize = batch.some((message) => isObject(message) && message.method === "initialize");
  return hasInitialize ? 'A batch cannot hold "initialize": send it alone' : undefined;
}

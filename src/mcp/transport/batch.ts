import { Buffer } from "node:buffer";
import { type Answer, answerMessage } from "../methods.ts";
import { invalidRequest, type RpcError } from "../protocol/errors.ts";
import { isObject } from "../protocol/message.ts";
import { type Deferred, discard, errorMessage } from "../protocol/result.ts";
import { OLDEST_VERSION } from "../protocol/versions.ts";
import type { Site } from "../site.ts";
import type { Reply } from "./reply.ts";

/**
 * Answers a list of messages, one after another. The answers wait in memory for the last, so once they pass
 * `batchBytes` the remaining requests are refused.
 */
export async function answerBatch(site: Site, reply: Reply, batch: readonly unknown[]): Promise<Answer | undefined> {
  const fault = faultIn(reply, batch);
  if (fault) return { status: 400, json: errorMessage(undefined, invalidRequest(fault)) };

  const pieces: (string | Deferred)[] = [];
  const { batchBytes } = reply.exchange.settings.limits;
  let held = 0;
  try {
    for (const message of batch) {
      const answer = await answerMessage(site, reply, message, held > batchBytes ? notRun(batchBytes) : undefined);
      if (!answer) continue;
      reply.isMidBatch = true;
      const parts = [answer.json].flat();
      pieces.push(pieces.length === 0 ? "[" : ",", ...parts);
      for (const part of parts) if (typeof part === "string") held += Buffer.byteLength(part);
    }
  } catch (error) {
    discard(pieces);
    throw error;
  }
  if (pieces.length === 0) return undefined;
  pieces.push("]");
  return { status: 200, json: pieces.every((piece) => typeof piece === "string") ? pieces.join("") : pieces };
}

function notRun(batchBytes: number): RpcError {
  return invalidRequest(
    `This request was not run, as the answers before it passed the limit of ${batchBytes} bytes (batchBytes): ` +
      "send it again",
  );
}

function faultIn({ exchange }: Reply, batch: readonly unknown[]): string | undefined {
  const { batchMessages } = exchange.settings.limits;
  if ((exchange.header("mcp-protocol-version") ?? OLDEST_VERSION) !== OLDEST_VERSION) {
    return `Only protocol version ${OLDEST_VERSION} has batches: send one message in each request`;
  }
  if (batch.length === 0) return "Expected a batch to hold a message";
  if (batch.length > batchMessages) {
    return `The batch is longer than the limit of ${batchMessages} messages (batchMessages)`;
  }
  const hasInitialize = batch.some((message) => isObject(message) && message.method === "initialize");
  return hasInitialize ? 'A batch cannot hold "initialize": send it alone' : undefined;
}

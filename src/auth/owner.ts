import { callerKey, type Context } from "../core/mod.ts";

/**
 * Says whose a task or a session is. A caller stays the same when its token changes. Without one, all that is known
 * is the credentials, which are hashed with the thing's `id`. Anonymous is the empty text.
 */
export async function ownerOf(context: Context, id: string, usesCaller = true): Promise<string> {
  const caller = usesCaller && callerKey(context);
  if (caller) return `caller ${caller}`;
  const credentials = ["authorization", "x-api-key"].map((name) => context.header(name));
  if (!credentials.some(Boolean)) return "";
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify([id, credentials])));
  return `credentials ${new Uint8Array(digest).toBase64()}`;
}

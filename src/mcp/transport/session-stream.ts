import type { Context } from "../../core/mod.ts";
import type { McpServer } from "../server/server.ts";
import { LegacySubscriptions } from "./legacy-subscriptions.ts";
import { ResponseStream } from "./response-stream.ts";
import type { Session } from "./sessions.ts";

/** A session's GET stream, which carries the updates of its subscriptions. A newer one replaces it. */
export async function openSessionStream(server: McpServer, session: Session, context: Context): Promise<Response> {
  const { settings, subscriptions: { open } } = server.mount;
  const name = crypto.randomUUID();
  await session.change(() => ({ stream: { name, uris: [] } }));

  const stream = new ResponseStream(context, true, settings.keepAlive);
  // Some servers send no headers before the first bytes.
  stream.ping();
  const subscriptions = new LegacySubscriptions(server, (signal, translate) => ({
    context,
    signal,
    notify(notification): void {
      const update = translate(notification);
      if (update) stream.notify(update);
    },
  }));
  const over = new AbortController();
  const end = (): void => {
    subscriptions.keepOnly([]);
    over.abort();
  };
  if (context.disconnected.aborted) end();
  context.disconnected.addEventListener("abort", end);
  open.add(end);
  const ignoreShutdown = context.adapter.onClose(end);
  const timer = settings.listenTimeout === undefined ? undefined : setTimeout(end, settings.listenTimeout);
  const renewing = setInterval(() => session.renew().catch(() => {}), session.timeout / 2);

  const follow = async (): Promise<void> => {
    for await (const { uris, stream: current } of session.follow(over.signal)) {
      if (current?.name !== name || over.signal.aborted) return;
      if (String(uris) === String(current.uris)) continue;
      subscriptions.keepOnly(uris);
      // One that the caller may no longer read is passed over.
      await Promise.allSettled(uris.map((uri) => subscriptions.subscribe(uri)));
      await session.change(({ stream }) => stream?.name === name ? { stream: { name, uris } } : undefined);
    }
  };
  // After an outage the stream ends too, and its client opens another.
  follow().catch(() => {}).then(async () => {
    end();
    open.delete(end);
    ignoreShutdown();
    clearTimeout(timer);
    clearInterval(renewing);
    await session.change(({ stream }) => stream?.name === name ? { stream: undefined } : undefined).catch(() => {});
    stream.end(undefined);
  });
  return stream.response;
}

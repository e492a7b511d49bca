import { isPermitted } from "../calls/invoke.ts";
import { invalidParams } from "../protocol/errors.ts";
import { isObject } from "../protocol/message.ts";
import { notificationMessage, type Result } from "../protocol/result.ts";
import { META } from "../protocol/versions.ts";
import { findResource } from "../resources/resources.ts";
import { MAX_URI_LENGTH } from "../resources/template.ts";
import type { Rpc } from "../rpc.ts";
import { Throttle } from "./throttle.ts";

// A stream keeps its request in memory for as long as it is open.
const MAX_LENGTH_BESIDE_URIS = 100_000;

interface Watch {
  readonly uri: string;
  readonly throttle: Throttle;
  readonly stop: () => unknown;
}

/** The first of a disconnect, the timeout, `closeSubscriptions` and the server's shutdown. */
interface Ending {
  readonly promise: Promise<void>;
  hasCome(): boolean;
  dispose(): void;
}

/** `subscriptions/listen`. Its result is the stream's last message. Lists never change, so only resources are watched. */
export async function listen(rpc: Rpc): Promise<Result> {
  const uris = wantedUris(rpc);
  checkLength(rpc, uris);
  const meta = { [META.subscriptionId]: rpc.id };
  const ending = endingOf(rpc);
  const watches: Watch[] = [];
  try {
    for (const uri of uris) {
      if (ending.hasCome()) break;
      const starting = startWatch(rpc, uri, ending);
      // A slow route or watcher must hold back neither the end nor the stopping of the others.
      const watch = await Promise.race([starting, ending.promise]);
      if (watch) watches.push(watch);
      else starting.then((late) => late && stopWatch(rpc, late), () => {});
    }
    const stream = rpc.reply.begin();
    const notifications = watches.length > 0 ? { resourceSubscriptions: watches.map(({ uri }) => uri) } : {};
    stream.notify(notificationMessage("notifications/subscriptions/acknowledged", { notifications, _meta: meta }));
    for (const { uri, throttle } of watches) {
      const update = notificationMessage("notifications/resources/updated", { uri, _meta: meta });
      throttle.start(() => stream.notify(update, uri));
    }
    await ending.promise;
    return { members: "", meta };
  } finally {
    ending.dispose();
    for (const watch of watches) stopWatch(rpc, watch);
  }
}

function wantedUris({ params: { notifications }, settings: { maxSubscriptions } }: Rpc): Set<string> {
  if (!isObject(notifications)) throw invalidParams('Expected "notifications" to be an object');
  const { resourceSubscriptions: list = [] } = notifications;
  if (!Array.isArray(list) || !list.every((uri) => typeof uri === "string")) {
    throw invalidParams('Expected "resourceSubscriptions" to be a list of URIs');
  }
  const uris = new Set<string>();
  for (const uri of list) {
    if (uris.add(uri).size <= maxSubscriptions) continue;
    throw invalidParams(
      `One stream cannot watch more than the limit of ${maxSubscriptions} resources (maxSubscriptions)`,
    );
  }
  return uris;
}

function checkLength({ reply }: Rpc, uris: Set<string>): void {
  let rest = reply.requestText.length;
  for (const uri of uris) rest -= Math.min(uri.length, MAX_URI_LENGTH) + '"",'.length;
  if (rest <= MAX_LENGTH_BESIDE_URIS) return;
  throw invalidParams(
    `The request is longer than the limit of ${MAX_LENGTH_BESIDE_URIS} characters beside its URIs, ` +
      `each of which may have ${MAX_URI_LENGTH}`,
  );
}

/** Gives `undefined` for a resource that cannot be watched, or that the caller cannot read. */
async function startWatch(rpc: Rpc, uri: string, ending: Ending): Promise<Watch | undefined> {
  const found = await findResource(rpc, uri);
  const watcher = found && rpc.shared.subscriptions.watcherOf(found.resource);
  if (!watcher || !await isPermitted(rpc, found.resource, found.args, uri) || ending.hasCome()) return undefined;
  const throttle = new Throttle(rpc.settings.updateDebounce);
  try {
    const stop = await watcher(found.variables, rpc.exchange.request, () => throttle.trigger(), uri);
    if (typeof stop === "function") return { uri, throttle, stop };
    throw new TypeError(`The watcher of "${found.resource.template.text}" must return a function that stops it`);
  } catch (error) {
    rpc.exchange.report(error);
    return undefined;
  }
}

function stopWatch(rpc: Rpc, { throttle, stop }: Watch): void {
  throttle.finish();
  Promise.try(stop).catch((error) => rpc.exchange.report(error));
}

function endingOf({ exchange, settings, shared }: Rpc): Ending {
  const { promise, resolve } = Promise.withResolvers<void>();
  let hasCome = false;
  const end = (): void => {
    hasCome = true;
    resolve();
  };
  const { signal } = exchange;
  if (signal.aborted) end();
  signal.addEventListener("abort", end);
  const timer = settings.listenTimeout === undefined ? undefined : setTimeout(end, settings.listenTimeout);
  const withdrawals = [shared.subscriptions.onClose(end), exchange.host.onClose(end)];
  return {
    promise,
    hasCome: () => hasCome,
    dispose(): void {
      signal.removeEventListener("abort", end);
      clearTimeout(timer);
      for (const withdraw of withdrawals) withdraw();
    },
  };
}

import { toExactJson } from "../../http/mod.ts";
import type { McpRequest } from "../calls/request.ts";
import { isPermitted } from "../calls/route-call.ts";
import { lacksTasks } from "../calls/task-client.ts";
import { MAX_URI_LENGTH } from "../catalogue/template.ts";
import { invalidParams, isObject, type JsonObject, type Result } from "../protocol/json-rpc.ts";
import { META } from "../protocol/versions.ts";
import { findResource } from "./resources.ts";
import { findTask, reportTask } from "./tasks.ts";

// A stream keeps its request in memory for as long as it is open.
const MAX_LENGTH_BESIDE_URIS = 100_000;

/** `subscriptions/listen`. Its result is the stream's last message. Lists never change, so only resources and tasks are watched. */
export async function listen(request: McpRequest): Promise<Result> {
  const uris = wantedUris(request);
  const taskIds = wantedTasks(request);
  const { signal, settings, mount: { subscriptions } } = request;
  const _meta = { [META.subscriptionId]: request.message.id };

  // It ends at a cancellation, the timeout, `closeSubscriptions` or the server's shutdown.
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  let hasEnded = false;
  const end = (): void => {
    hasEnded = true;
    resolve();
  };
  if (signal.aborted) end();
  signal.addEventListener("abort", end);
  const timer = settings.listenTimeout === undefined ? undefined : setTimeout(end, settings.listenTimeout);
  subscriptions.open.add(end);
  const ignoreShutdown = request.onShutdown(end);

  const watches: Watch[] = [];
  const reporting = taskIds.length > 0 ? new AbortController() : undefined;
  try {
    for (const uri of uris) {
      if (hasEnded) break;
      const opening = openWatch(request, uri, () => hasEnded);
      // A slow route or watcher must hold back neither the end nor the stopping of the others.
      const watch = await Promise.race([opening, ended]);
      if (watch) watches.push(watch);
      else opening.then((late) => late?.stop(), () => {});
    }
    const tasks = (await Promise.all(taskIds.map((id) => findTask(request, id)))).filter((found) =>
      found !== undefined
    );
    const notifications = {
      ...watches.length > 0 && { resourceSubscriptions: watches.map(({ uri }) => uri) },
      ...tasks.length > 0 && { taskIds: tasks.map(({ task }) => task.id) },
    };
    request.notify("notifications/subscriptions/acknowledged", { notifications, _meta });
    for (const watch of watches) {
      watch.start(() => request.notify("notifications/resources/updated", { uri: watch.uri, _meta }));
    }
    // After a failure the stream ends, so that the client opens another and misses nothing.
    for (const found of tasks) reportTask(request, found, _meta, reporting!.signal).catch(end);
    await ended;
    return { _meta };
  } finally {
    signal.removeEventListener("abort", end);
    reporting?.abort();
    clearTimeout(timer);
    subscriptions.open.delete(end);
    ignoreShutdown();
    for (const watch of watches) watch.stop();
  }
}

function wantedUris({ message, params: { notifications }, settings: { maxSubscriptions } }: McpRequest): Set<string> {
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
  let rest = toExactJson(message).length;
  for (const uri of uris) rest -= Math.min(uri.length, MAX_URI_LENGTH) + '"",'.length;
  if (rest <= MAX_LENGTH_BESIDE_URIS) return uris;
  throw invalidParams(
    `The request is longer than the limit of ${MAX_LENGTH_BESIDE_URIS} characters beside its URIs, ` +
      `each of which may have ${MAX_URI_LENGTH}`,
  );
}

function wantedTasks({ params, takesTasks, settings: { maxSubscriptions } }: McpRequest): string[] {
  const { taskIds } = params.notifications as JsonObject;
  if (taskIds === undefined) return [];
  if (!takesTasks) throw lacksTasks();
  if (Array.isArray(taskIds) && taskIds.length <= maxSubscriptions && taskIds.every((id) => typeof id === "string")) {
    return [...new Set(taskIds)];
  }
  throw invalidParams(`Expected "taskIds" to be a list of up to ${maxSubscriptions} ids (maxSubscriptions)`);
}

/** Gives `undefined` for a resource that cannot be watched, or that the caller cannot read. */
async function openWatch(request: McpRequest, uri: string, hasEnded: () => boolean): Promise<Watch | undefined> {
  const found = await findResource(request, uri);
  const watcher = found && request.mount.subscriptions.watcherOf(found.resource);
  if (!watcher || !await isPermitted(request, found.resource, found.args, uri) || hasEnded()) return undefined;
  const watch = new Watch(request, uri);
  try {
    watch.unwatch = await watcher(found.variables, request.httpRequest, () => watch.changed(), uri);
    if (typeof watch.unwatch === "function") return watch;
    throw new TypeError(`The watcher of "${found.resource.template.text}" must return a function that stops it`);
  } catch (error) {
    request.report(error);
  }
}

/** One watched resource. It tells of the first change at once, then of one per interval at most, and of the last. */
class Watch {
  /** What the app's watcher returned. */
  unwatch: () => unknown = () => {};
  #send: (() => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isPending = false;

  constructor(readonly request: McpRequest, readonly uri: string) {}

  /** Changes before this are held back, as one. */
  start(send: () => void): void {
    this.#send = send;
    this.#flush();
  }

  changed(): void {
    this.#isPending = true;
    if (this.#timer === undefined) this.#flush();
  }

  /** Sends a change that is still held back, and nothing after it. */
  stop(): void {
    clearTimeout(this.#timer);
    if (this.#isPending) this.#send?.();
    this.#send = undefined;
    Promise.try(this.unwatch).catch((error) => this.request.report(error));
  }

  #flush(): void {
    this.#timer = undefined;
    if (!this.#isPending || !this.#send) return;
    this.#isPending = false;
    this.#timer = setTimeout(() => this.#flush(), this.request.settings.updateDebounce);
    this.#send();
  }
}

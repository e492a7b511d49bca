import type { Resource } from "./catalogue.ts";

/**
 * Starts watching one subscribed resource, and gives the function that stops. It calls `changed` at each change.
 * `variables` are the template's, `request` is the subscriber's, and `uri` is what they subscribed to.
 */
export type Watcher = (
  variables: Readonly<Record<string, string>>,
  request: Request,
  changed: () => void,
  uri: string,
) => (() => unknown) | Promise<() => unknown>;

/** A watcher for any resource, which the app tells of its changes. */
export interface ChangeFeed extends Watcher {
  /** Tells the subscribers of this URI, whatever query theirs has, that it has changed. It never rejects. */
  publish(uri: string): Promise<void>;
}

/** Who in this process listens to which resource. */
export class Listeners {
  readonly #byResource = new Map<string, Set<() => void>>();

  /** Gives the function that removes the listener. */
  add(uri: string, changed: () => void): () => void {
    const key = keyOf(uri);
    const listeners = this.#byResource.get(key) ?? new Set();
    this.#byResource.set(key, listeners.add(changed));
    return () => {
      if (listeners.delete(changed) && listeners.size === 0) this.#byResource.delete(key);
    };
  }

  tell(uri: string): void {
    for (const changed of this.#byResource.get(keyOf(uri)) ?? []) changed();
  }

  tellAll(): void {
    for (const listeners of this.#byResource.values()) for (const changed of listeners) changed();
  }
}

/** A change feed for an app that runs as one process. */
export function memoryChanges(): ChangeFeed {
  const listeners = new Listeners();
  const watcher: Watcher = (_variables, _request, changed, uri) => listeners.add(uri, changed);
  return Object.assign(watcher, { publish: (uri: string) => Promise.resolve(listeners.tell(uri)) });
}

/** The URI decoded and without its query, since URIs that differ only in those name the same resource. */
function keyOf(uri: string): string {
  const [path] = uri.split("?", 1);
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** The watchers that the app has set, and the `subscriptions/listen` requests that are open. */
export class Subscriptions {
  /** For each open request, the function that ends it. */
  readonly open: Set<() => void> = new Set();
  readonly #watchers = new Map<string, Watcher | undefined>();

  constructor(resources: readonly Resource[]) {
    for (const { spec, template } of resources) if (spec.subscribe) this.#watchers.set(template.text, undefined);
  }

  setWatcher(template: string, watcher: Watcher): void {
    if (!this.#watchers.has(template)) {
      const known = [...this.#watchers.keys()].map((text) => `"${text}"`).join(", ") || "there is none";
      throw new TypeError(`Cannot watch "${template}": name a resource that has "subscribe: true" (${known})`);
    }
    if (this.#watchers.get(template)) throw new TypeError(`Cannot watch "${template}": it has a watcher already`);
    this.#watchers.set(template, watcher);
  }

  watcherOf({ spec, template }: Resource): Watcher | undefined {
    return spec.subscribe ? this.#watchers.get(template.text) : undefined;
  }
}

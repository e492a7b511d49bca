import { parseJson, toExactJson } from "../http/mod.ts";

/** @internal Texts by name. `null` deletes one. */
export type RecordFields = Readonly<Record<string, string | null>>;

/**
 * @internal Small records that expire. Each has a field `state`, which guards all its changes. Every method settles in
 * a bounded time, and rejects if the store is out of reach.
 */
export interface Records {
  /**
   * Writes the fields if `state` is as expected, or if `undefined` is expected and there is no such record. `ttl` starts
   * its life again. It throws `StoreFull` if there is no room.
   */
  swap(id: string, expected: string | undefined, fields: RecordFields, ttl?: number): Promise<boolean>;
  /** One field. `ttl` starts the record's life again. */
  read(id: string, field: string, ttl?: number): Promise<string | undefined>;
  /** Deletes a record. */
  delete(id: string): Promise<void>;
  /** Calls back whenever the record may have changed, in any process. Gives the function that stops that. */
  watch(id: string, onChange: () => void): () => void;
}

export class StoreFull extends Error {}

/** A new state, with what else changes in the same step. */
export interface Change<State> {
  readonly state: State;
  readonly fields?: RecordFields;
  readonly ttl?: number;
}

/** Records whose state is JSON. One of another version counts as absent. */
export class States<State extends { readonly version: 1 }> {
  constructor(readonly records: Records) {}

  async add(id: string, { state, fields, ttl }: Change<State>): Promise<void> {
    await this.records.swap(id, undefined, { ...fields, state: toExactJson(state) }, ttl);
  }

  async get(id: string, ttl?: number): Promise<State | undefined> {
    return this.#parse(await this.records.read(id, "state", ttl));
  }

  /** Edits the state, and again if another process was quicker. `edit` gives nothing to leave it. Gives the outcome. */
  async change(id: string, edit: (state: State) => Change<State> | undefined): Promise<State | undefined> {
    while (true) {
      const text = await this.records.read(id, "state");
      const state = this.#parse(text);
      const next = state && edit(state);
      if (!next) return state;
      if (await this.records.swap(id, text, { ...next.fields, state: toExactJson(next.state) }, next.ttl)) {
        return next.state;
      }
    }
  }

  /** The state now and after each change, until the record is gone or the signal fires. It sits out an outage. */
  async *follow(id: string, signal: AbortSignal): AsyncGenerator<State> {
    let changed = Promise.withResolvers<void>();
    const wake = () => changed.resolve();
    const unwatch = this.records.watch(id, wake);
    signal.addEventListener("abort", wake);
    try {
      for (let last; !signal.aborted; await changed.promise, changed = Promise.withResolvers()) {
        const text = await this.records.read(id, "state").catch(() => null);
        if (text === null || (text === last && text !== undefined)) continue;
        const state = this.#parse(last = text);
        if (!state) return;
        yield state;
      }
    } finally {
      unwatch();
      signal.removeEventListener("abort", wake);
    }
  }

  #parse(text: string | undefined): State | undefined {
    const state = text && parseJson(text, Infinity, true) as State;
    return state && state.version === 1 ? state : undefined;
  }
}

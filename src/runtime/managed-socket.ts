import type { RunInContext } from "../core/mod.ts";
import type { ServerSocket, ServerSocketEvents } from "../http/mod.ts";

/** An open connection, as a runtime provides it. */
export interface Wire {
  send(data: string | ArrayBuffer | ArrayBufferView): void;
  close(code: number, reason: string): void;
  bufferedAmount(): number;
}

type Listener<Type extends keyof ServerSocketEvents> = (event: ServerSocketEvents[Type]) => unknown;

const [OPEN, CLOSING, CLOSED] = [1, 2, 3];

/** The socket that an app sees on every runtime. What its listeners throw is logged, and cannot end the process. */
export class ManagedSocket implements ServerSocket {
  onopen: Listener<"open"> | null = null;
  onmessage: Listener<"message"> | null = null;
  onclose: Listener<"close"> | null = null;
  onerror: Listener<"error"> | null = null;

  readonly #wire: Wire;
  readonly #report: (error: unknown) => void;
  readonly #inContext: RunInContext;
  readonly #events = new EventTarget();
  readonly #guards = new WeakMap<object, (event: object) => void>();
  readonly #closed = Promise.withResolvers<void>();
  #state = OPEN;
  #closedWith: { code: number; reason: string } | undefined;

  constructor(wire: Wire, report: (error: unknown) => void, inContext: RunInContext = (work) => work()) {
    this.#wire = wire;
    this.#report = report;
    this.#inContext = inContext;
  }

  get readyState(): number {
    return this.#state;
  }

  get bufferedAmount(): number {
    return this.#state === CLOSED ? 0 : this.#wire.bufferedAmount();
  }

  /** Resolves after the `close` event. */
  get closed(): Promise<void> {
    return this.#closed.promise;
  }

  send(data: string | ArrayBuffer | ArrayBufferView): void {
    if (typeof data !== "string" && !(data instanceof ArrayBuffer) && !ArrayBuffer.isView(data)) {
      throw new TypeError(`Cannot send a message of type "${typeof data}": give text or bytes`);
    }
    if (this.#state === OPEN) this.#wire.send(data);
  }

  close(code = 1000, reason = ""): void {
    if (!/^(100[0-37-9]|101[0-4]|[34]\d{3})$/.test(String(code))) {
      throw new RangeError(`Cannot close with code ${code}: use 1000, another that RFC 6455 allows, or 3000 to 4999`);
    }
    if (byteLength(reason) > 123) throw new RangeError("Cannot close with a reason of more than 123 bytes");
    if (this.#state !== OPEN) return;
    this.#state = CLOSING;
    this.#closedWith = { code, reason };
    this.#wire.close(code, reason);
  }

  addEventListener<Type extends keyof ServerSocketEvents>(
    type: Type,
    listener: Listener<Type>,
    options?: AddEventListenerOptions,
  ): void {
    if (!this.#guards.has(listener)) this.#guards.set(listener, (event) => void this.#run(listener, event));
    this.#events.addEventListener(type, this.#guards.get(listener)!, options);
  }

  removeEventListener<Type extends keyof ServerSocketEvents>(type: Type, listener: Listener<Type>): void {
    this.#events.removeEventListener(type, this.#guards.get(listener) ?? null);
  }

  opened(): void {
    this.#emit(this.onopen, new Event("open"));
  }

  received(data: string | ArrayBuffer): void {
    if (this.#state === OPEN) this.#emit(this.onmessage, new MessageEvent("message", { data }));
  }

  ended(code: number, reason: string): void {
    // Bun reports this from inside `close`, where the standard has the event come later.
    queueMicrotask(() => {
      if (this.#state === CLOSED) return;
      this.#state = CLOSED;
      const closing = this.#closedWith ?? { code, reason };
      const wasClean = closing.code !== 1006;
      if (!wasClean) this.#emit(this.onerror, new Event("error"));
      this.#emit(this.onclose, new CloseEvent("close", { ...closing, wasClean }));
      this.#closed.resolve();
    });
  }

  #emit(handler: ((event: never) => unknown) | null, event: Event): void {
    if (handler) this.#run(handler, event);
    this.#events.dispatchEvent(event);
  }

  async #run(listener: (event: never) => unknown, event: object): Promise<void> {
    try {
      await this.#inContext(() => listener.call(this, event as never));
    } catch (error) {
      this.#report(error);
    }
  }
}

export function byteLength(data: string | ArrayBuffer): number {
  return typeof data === "string" ? new TextEncoder().encode(data).byteLength : data.byteLength;
}

/** What is needed to add headers to a response. Names are given in lower case. */
export type HeaderSink = Pick<Headers, "get" | "has" | "set" | "append">;

/** Headers in a plain object. A `Headers` checks each name and value at every step, and `Response` then does again. */
export class PlainHeaders implements HeaderSink {
  readonly values: Record<string, string> = {};

  get(name: string): string | null {
    return this.values[name] ?? null;
  }

  has(name: string): boolean {
    return this.values[name] !== undefined;
  }

  set(name: string, value: string): void {
    this.values[name] = value;
  }

  append(name: string, value: string): void {
    const earlier = this.values[name];
    this.values[name] = earlier === undefined ? value : `${earlier}, ${value}`;
  }
}

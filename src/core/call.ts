import { type Fields, type Forwarding, JSON_TYPE, toExactJson } from "../http/mod.ts";
import { Invalid } from "../schema/mod.ts";
import type { Credentials, Identified } from "./caller.ts";
import { Context } from "./context.ts";
import { type InputSource, Issues, Json, type RawValue, RequestSource } from "./input.ts";
import type { CallLabel } from "./middleware.ts";
import type { Observation } from "./observation.ts";
import { buildPath, isUnfitForPath, paramText } from "./path-for.ts";
import type { ActionInfo, ParamInfo } from "./table.ts";

/**
 * A request made in-process on behalf of another, such as a tool call. It has that one's host, protocol, address and
 * request id, and runs through the same middleware and steps.
 */
export interface Call {
  readonly parent: Context;
  readonly label: CallLabel;
  /** The action to run, whatever the values hold, or a path and query for the router to match as a GET. */
  readonly target: ActionInfo | string;
  /** The value of one of the target's `inputs`: JSON, `Text`, or `undefined`. */
  value(input: ParamInfo): unknown;
  /** The body as a JSON value, or `undefined`. */
  readonly body: unknown;
  /** The lower-case names of the parent's headers that the request carries too. No value can replace them. */
  readonly forwardHeaders: readonly string[];
  /** What has been found out about those headers already. */
  readonly credentials?: Credentials | undefined;
  /** The observed call that this request does the work of. Without one, it is observed as a call of its own. */
  readonly observation?: Observation;
  /** Set if the call carries on a request that was handed off. It passes no guard again, and has no timeout. */
  readonly admitted?: Identified;
  /** An HTTP request for the target, with the text that routing took from its path. It replaces `value` and `body`. */
  readonly replay?: { readonly request: Request } & Pick<Context, "captures" | "captureNames">;
  /** Makes the controller's `signal`, when that is first read. */
  signal(): AbortSignal;
  /** The pipeline clears it when the action or a plain route's handler runs, and sets it if a filter answers. */
  skipped: boolean;
}

/** A call's value that came as text, as in a resource's URI, and is read as a URL's would be. A list is its items. */
export class Text {
  constructor(readonly content: string | readonly string[]) {}
}

export const CALL_ACCEPT = "application/json, */*;q=0.1";

const FIT_FOR_HEADER = /^[\t\x20-\x7e\x80-\xff]*$/;

/**
 * The context of a call, and the source of its inputs. The `Request` is built only if middleware or a controller asks
 * for it. From then on, whatever middleware changes in it replaces the call's own value.
 */
export class CallContext extends Context implements InputSource {
  override readonly call: Call;
  /** The action that the call names, unless it gave a path. */
  readonly target: ActionInfo | undefined;
  #built: Request | undefined;
  /** The inputs that the built path holds. The query stands in for an optional segment that it lacks. */
  #inPath!: Set<ParamInfo>;

  constructor(call: Call) {
    const { parent, target } = call;
    super(parent.settings, parent.adapter, undefined, undefined);
    this.call = call;
    this.target = typeof target === "string" ? undefined : target;
    this.method = this.target?.verb ?? "GET";
    this.requestId = parent.requestId;
    if (!call.replay) return;
    ({ captures: this.captures, captureNames: this.captureNames } = call.replay);
    this.request = this.#built = call.replay.request;
  }

  /** Refuses the values that no HTTP request could carry. */
  checkValues(): void {
    const issues = new Issues();
    for (const input of this.target?.inputs ?? []) {
      const fault = input.in === "path" ? this.#pathFault(input) : input.in === "header" && this.#headerFault(input);
      if (fault) issues.add(input.name, input.in, Invalid.because(fault), this.settings.strict);
    }
    issues.throwIfAny();
  }

  find(input: ParamInfo, asList: boolean, form: Fields | undefined): RawValue | undefined {
    if (!this.target || this.#isInRequest(input)) return new RequestSource(this).find(input, asList, form);
    const value = this.call.value(input);
    if (!(value instanceof Text)) return value === undefined ? undefined : new Json(value);
    return asList ? [value.content].flat() : [value.content].flat().join(",");
  }

  fieldsWith(input: ParamInfo, form: Fields | undefined): Fields | undefined {
    return !this.target || this.#isInRequest(input) ? new RequestSource(this).fieldsWith(input, form) : undefined;
  }

  get bodyText(): string | undefined {
    return this.#built ? undefined : this.#body() ?? "";
  }

  get uploadBytes(): number {
    const files = this.target?.inputs.flatMap((input) => input.in === "form" ? this.call.value(input) ?? [] : []) ?? [];
    // Base64 takes four characters for three bytes. A file that is sent in any other way counts as its JSON.
    const sizeOf = (file: unknown): number => {
      const { data, name = "", type = "" } = Object(file);
      return typeof data === "string" ? data.length * 0.75 + `${name}${type}`.length : toExactJson(file).length;
    };
    return files.length === 0 ? 0 : files.reduce((sum: number, file) => sum + sizeOf(file), this.#body()?.length ?? 0);
  }

  /** True if middleware has passed on a request with another method or path. */
  get isRewritten(): boolean {
    const built = this.#built;
    if (!built || this.request === built) return false;
    return this.method !== built.method || new URL(this.rawUrl).pathname !== new URL(built.url).pathname;
  }

  override get request(): Request {
    if (!this.#built) super.request = this.#built = this.#build();
    return super.request;
  }

  override set request(request: Request) {
    super.request = request;
  }

  override get head(): Context["head"] {
    if (this.#built || !this.target) return this.request;
    const { rawUrl } = this.call.parent;
    const path = buildPath(this.target, (input) => this.#value(input), new Set());
    return new CallHead(this, rawUrl.slice(0, rawUrl.indexOf("/", 8)) + path);
  }

  override header(name: string): string | null {
    return this.#built ? super.header(name) : this.#ownHeader(name);
  }

  override get params(): Record<string, string | undefined> {
    if (!this.target || this.call.replay || this.isRewritten) return super.params;
    const inputs = this.target.inputs.filter((input) => input.in === "path");
    return Object.fromEntries(inputs.map((input) => [input.name, this.#text(input)]));
  }

  override get forwarding(): Forwarding {
    return this.call.parent.forwarding;
  }

  protected override watchClient(): AbortSignal {
    return this.call.signal();
  }

  /** True in a replay, for a forwarded header, and for a value that middleware has changed. */
  #isInRequest(input: ParamInfo): boolean {
    if (this.call.replay) return true;
    if (input.in === "header" && this.call.forwardHeaders.includes(input.name.toLowerCase())) return true;
    if (!this.#built || input.in === "form") return false;
    if (input.in === "header") return this.header(input.name.toLowerCase()) !== (this.#text(input) ?? null);
    if (this.request === this.#built) return false;
    if (input.in === "path" && !this.isRewritten && this.#inPath.has(input)) return false;
    if (this.query.hasNested(input.name)) return true;
    const items = new RequestSource(this).find(input, true, undefined) as string[] | undefined;
    return items?.join(",") !== this.#text(input)?.toWellFormed();
  }

  #build(): Request {
    const { call, target, method } = this;
    const own = target?.inputs.filter((input) => input.in === "header").map(({ name }) => name.toLowerCase()) ?? [];
    const headers = new Headers();
    for (const name of ["accept", "content-type", "host", ...call.forwardHeaders, ...own]) {
      const value = this.#ownHeader(name);
      // Deno's own trimming takes quadratic time, and a tool's argument can be long.
      if (value !== null) headers.set(name, value.replace(/^[\t ]+|(?<![\t ])[\t ]+$/g, ""));
    }
    const path = target ? buildPath(target, (input) => this.#value(input), this.#inPath = new Set()) : call.target;
    return new Request(new URL(call.parent.rawUrl).origin + path, { method, headers, body: this.#body() });
  }

  #ownHeader(name: string): string | null {
    if (name === "accept") return CALL_ACCEPT;
    if (name === "content-type") return this.#hasBody() ? JSON_TYPE : null;
    if (name === "host" || this.call.forwardHeaders.includes(name)) return this.call.parent.header(name);
    const input = this.target?.inputs.find((input) => input.in === "header" && input.name.toLowerCase() === name);
    return (input && this.#text(input)) ?? null;
  }

  #headerFault(input: ParamInfo): string | undefined {
    if (this.call.forwardHeaders.includes(input.name.toLowerCase())) return undefined;
    const isFit = FIT_FOR_HEADER.test(this.#text(input) ?? "");
    return isFit ? undefined : "Expected text that a header can carry: one line, in Latin-1";
  }

  #pathFault(input: ParamInfo): string | undefined {
    const text = typeof this.call.value(input) === "number" ? undefined : this.#text(input);
    if (text === undefined) return undefined;
    const segment = this.target!.segments.find(({ kind, name }) => kind !== "literal" && name === input.name)!;
    return isUnfitForPath(segment, text) ? 'Expected text that a path can carry: not empty, "." or ".."' : undefined;
  }

  #value(input: ParamInfo): unknown {
    const value = this.call.value(input);
    return value instanceof Text ? value.content : value;
  }

  #text(input: ParamInfo): string | undefined {
    const value = this.#value(input);
    return value === undefined || value === null ? undefined : paramText(input, value);
  }

  #hasBody(): boolean {
    return this.call.body !== undefined && this.method !== "GET";
  }

  #body(): string | undefined {
    return this.#hasBody() ? toExactJson(this.call.body) : undefined;
  }
}

/** The start of a call's request. The request itself is built only if its headers are wanted. */
class CallHead {
  readonly method: string;

  constructor(private readonly context: Context, readonly url: string) {
    this.method = context.method;
  }

  get headers(): Headers {
    return this.context.request.headers;
  }
}

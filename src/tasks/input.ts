// What a job needs of the request that it comes from.
import { accessOf } from "../auth/mod.ts";
import {
  type ActionInfo,
  type Call,
  CallContext,
  type Caller,
  Context,
  fetchAdapter,
  type ParamInfo,
  readAndPutBack,
  type ServerAdapter,
  type Settings,
  Text,
} from "../core/mod.ts";
import { HttpError, parseJson, Sealer, toExactJson } from "../http/mod.ts";
import type { Lane } from "./lanes.ts";
import type { TasksSettings } from "./options.ts";

interface Input {
  /** The verb and the path's pattern, since a method can have several routes. */
  readonly route: string;
  readonly origin: string;
  readonly clientIp: string | undefined;
  readonly requestId: string | undefined;
  readonly traceparent: string | undefined;
  readonly caller: Caller | undefined;
  readonly scheme: string | undefined;
  /** The headers that may hold a secret. */
  readonly sealed: string | undefined;
  /** A request has this, with its body in base64. */
  readonly request?: { readonly target: string; readonly headers: HeaderList; readonly body: string } & Captures;
  /** An in-process call has this. */
  readonly call?: {
    readonly values: Readonly<Record<string, { text?: Text["content"]; json?: unknown }>>;
    readonly body: unknown;
  };
}

type HeaderList = [string, string][];
type Captures = Pick<Context, "captures" | "captureNames">;

const ABOUT_THE_BODY = ["accept", "content-type", "content-disposition"];
const CREDENTIALS = ["authorization", "cookie", "x-api-key"];
// The record expires long before this.
const SEAL_LIFETIME = 365 * 86_400_000;

const routeOf = ({ verb, path }: ActionInfo): string => `${verb} ${path}`;
const keyOf = (input: ParamInfo): string => `${input.in} ${input.name}`;

/** Stores a request for a job, and makes a call of it again. */
export class Inputs {
  readonly #sealer: Sealer | undefined;

  /** Throws if a route plainly needs headers, and there is no secret to seal them with. */
  constructor(private readonly settings: Settings, private readonly options: TasksSettings, lanes: readonly Lane[]) {
    // What stays in this process's memory can have a secret of its own.
    const secrets = options.secrets ?? (settings.backend ? undefined : [crypto.randomUUID()]);
    this.#sealer = secrets && new Sealer(secrets, "tasks");
    if (this.#sealer) return;
    const needy = lanes.flatMap(({ actions }) => actions).find((action) =>
      this.#declaredHeaders(action).length > 0 || (!accessOf(action) && (action.filters.length > 0 || settings.session))
    );
    if (!needy) return;
    throw new TypeError(
      `Cannot run ${needy.controller.className}.${needy.name} in the background: its job may need the request's ` +
        `headers, so give mountTasks the option secrets, which seals them`,
    );
  }

  /** Reads a request's body ahead of its validation, which would use it up. */
  async buffer(context: Context): Promise<Uint8Array | undefined> {
    if (context.call) return undefined;
    const limit = this.options.maxInputBytes;
    const bytes = await (context.bodyBytes ??= readAndPutBack(context, [limit, "maxInputBytes"]));
    this.#checkSize(bytes.length);
    return bytes;
  }

  async store(context: Context, body: Uint8Array | undefined): Promise<string> {
    const action = context.action!;
    const present = (names: readonly string[]): HeaderList =>
      names.flatMap((name) => context.header(name) === null ? [] : [[name, context.header(name)!]] as HeaderList);
    // The verified caller travels in place of a scheme's credential.
    const headers = present([...new Set([...this.#declaredHeaders(action), ...accessOf(action) ? [] : CREDENTIALS])]);
    const common: Input = {
      route: routeOf(action),
      origin: (context instanceof CallContext ? context.call.parent : context).url.origin,
      clientIp: context.clientIp,
      requestId: context.requestId,
      traceparent: context.observation?.traceparent,
      caller: context.caller,
      scheme: context.scheme,
      sealed: headers.length > 0 ? await this.#sealer?.seal(headers, SEAL_LIFETIME) : undefined,
    };
    if (!(context instanceof CallContext)) {
      const { captures, captureNames, rawUrl } = context;
      const { pathname, search } = new URL(rawUrl);
      const request = {
        target: pathname + search,
        headers: present(ABOUT_THE_BODY),
        body: body!.toBase64(),
        captures,
        captureNames,
      };
      return toExactJson({ ...common, request });
    }
    const values = action.inputs.filter((input) => input.in !== "header").map((input) => {
      const value = context.call.value(input);
      return [keyOf(input), value instanceof Text ? { text: value.content } : { json: value }];
    });
    const text = toExactJson({ ...common, call: { values: Object.fromEntries(values), body: context.call.body } });
    this.#checkSize(new Blob([text]).size);
    return text;
  }

  /** Throws an `HttpError` for an input that this process cannot run. */
  async restore(text: string, { name, actions }: Lane): Promise<Omit<Call, "signal" | "skipped">> {
    const { request, call, caller, scheme, sealed, ...input } = parseJson(text, Infinity, true) as Input;
    const target = actions.find((action) => routeOf(action) === input.route);
    if (!target) throw new HttpError(503, "The task did not run: its route has changed since it was queued");
    const headers = sealed === undefined ? [] : await this.#sealer?.open(sealed) as HeaderList | undefined;
    if (!headers) {
      throw new HttpError(503, "The task did not run: this process lacks the secret that it was sealed with");
    }

    const adapter = { ...fetchAdapter, peerAddress: () => input.clientIp } as ServerAdapter;
    const traced: HeaderList = input.traceparent ? [["traceparent", input.traceparent]] : [];
    const parent = new Context(
      this.settings,
      adapter,
      undefined,
      new Request(input.origin, { headers: [...headers, ...traced] }),
    );
    parent.requestId = input.requestId;
    const replay = request && {
      ...request,
      request: new Request(input.origin + request.target, {
        method: target.verb,
        headers: [...request.headers, ...headers.filter(([name]) => !ABOUT_THE_BODY.includes(name))],
        body: request.body === "" || target.verb === "GET" ? null : Uint8Array.fromBase64(request.body),
      }),
    };
    return {
      parent,
      label: { kind: "job", name },
      target,
      admitted: { caller, scheme },
      replay,
      forwardHeaders: headers.map(([name]) => name),
      body: call?.body,
      value(input): unknown {
        const { text, json } = call?.values[keyOf(input)] ?? {};
        return text === undefined ? json : new Text(text);
      },
    };
  }

  #declaredHeaders({ inputs }: ActionInfo): string[] {
    const params = inputs.filter((input) => input.in === "header").map(({ name }) => name.toLowerCase());
    return [...params, ...this.options.forwardHeaders];
  }

  #checkSize(bytes: number): void {
    const limit = this.options.maxInputBytes;
    if (bytes > limit) {
      throw new HttpError(413, `The task's input is larger than the limit of ${limit} bytes (maxInputBytes)`);
    }
  }
}

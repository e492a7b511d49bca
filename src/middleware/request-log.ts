import { fromSteps, type Middleware, type RequestContext, type RequestHead } from "../core/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";

/** What {@linkcode requestLog} writes. */
export interface RequestLogOptions {
  /** The default is `text` when the app has `development: true`, and otherwise `json`. */
  readonly format?: "text" | "json";
  /** More query fields whose values are hidden. A field is hidden if its name holds one of these, in any case. */
  readonly filter?: readonly string[];
  /** Leaves out the requests for which it returns true, such as health checks. */
  readonly skip?: (request: Request, response: Response, context: RequestContext) => boolean;
}

interface Entry {
  readonly time: string;
  readonly method: string;
  readonly path: string;
  readonly status: number;
  readonly ms: number;
  readonly action: string | undefined;
  readonly call: { readonly kind: string; readonly name: string } | undefined;
  readonly ip: string | undefined;
  readonly id: string | undefined;
}

const RULES: Rules<RequestLogOptions> = { format: is.oneOf("text", "json"), filter: is.texts, skip: is.callback };
const SECRETS = /pass|pwd|secret|token|key|auth|sig|session|credential|jwt|otp|^code$/i;

/** Logs one line for each request, to the app's `logger.info`, when its response starts. */
export function requestLog(options: RequestLogOptions = {}): Middleware {
  checkOptions("requestLog", options, RULES);
  const { format, filter = [], skip } = options;
  const parts = filter.map((part) => part.toLowerCase());
  const isSecret = (name: string) => SECRETS.test(name) || parts.some((part) => name.toLowerCase().includes(part));

  // Writing a date is slow, and a busy server logs many requests in one millisecond.
  let clock = { at: 0, text: "" };
  const now = (at = Date.now()): string =>
    (clock.at === at ? clock : clock = { at, text: new Date(at).toISOString() }).text;

  // Read first, since a runtime forgets them when the client leaves.
  const before = ({ url, method }: RequestHead, { clientIp }: RequestContext) => ({
    started: performance.now(),
    url,
    method,
    ip: clientIp,
  });

  function log(status: number, { started, url, method, ip }: ReturnType<typeof before>, context: RequestContext): void {
    const { action, call } = context;
    const entry: Entry = {
      time: now(),
      method,
      path: withoutSecrets(url.replace(/^\w+:\/\/[^/?]*/, ""), isSecret),
      status,
      ms: Math.round((performance.now() - started) * 10) / 10,
      action: action && `${action.controller.className}.${action.name}`,
      call: call && { kind: call.kind, name: withoutSecrets(call.name, isSecret) },
      ip,
      id: context.requestId,
    };
    const asText = format ? format === "text" : context.development;
    context.logger.info(escapeControls(asText ? toText(entry) : JSON.stringify(entry)));
  }

  if (!skip) {
    return fromSteps({ before, after: (status, _headers, ...rest) => log(status, ...rest) }, { seesCalls: true });
  }
  // `skip` is given the whole request and response.
  return async (request, next, context) => {
    const state = before(request, context);
    const response = await next();
    if (!skip(request, response, context)) log(response.status, state, context);
    return response;
  };
}

function toText({ time, method, path, status, ms, action, call, id }: Entry): string {
  const label = call && `[${call.kind} ${call.name}]`;
  return [time.slice(11, 19), label, method, path, status, `${ms} ms`, action, id && `(${id})`].filter(Boolean)
    .join(" ");
}

function withoutSecrets(target: string, isSecret: (name: string) => boolean): string {
  const start = target.indexOf("?") + 1;
  if (start === 0) return target;
  const fields = target.slice(start).split("&").map((field) => {
    const [rawName] = field.split("=", 1);
    const [name = ""] = /[%+?]/.test(rawName) ? new URLSearchParams(rawName).keys() : [rawName];
    return field !== rawName && isSecret(name) ? `${rawName}=[FILTERED]` : field;
  });
  return target.slice(0, start) + fields.join("&");
}

/** Keeps a client's text from starting a line of its own or steering a terminal. The escapes are valid in JSON too. */
function escapeControls(line: string): string {
  return line.replace(
    /[^ -~\xa0-\u2027\u202f-\u2065\u206a-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

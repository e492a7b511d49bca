import { fromSteps, type Middleware } from "../core/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";

/** How {@linkcode requestId} finds and sends ids. */
export interface RequestIdOptions {
  /** The default is `X-Request-Id`. */
  readonly header?: string;
  /** Keeps a well-formed id that the request brings, such as a proxy's. The default is true. */
  readonly keep?: boolean;
  /** Makes a new id. The default is a random UUID. */
  readonly generate?: () => string;
}

const RULES: Rules<RequestIdOptions> = { header: is.text, keep: is.flag, generate: is.callback };
const WELL_FORMED = /^[\w.:=+/-]{1,128}$/;

/** Gives each request an id, which shows in the response, in logs and as a controller's `this.requestId`. */
export function requestId(options: RequestIdOptions = {}): Middleware {
  checkOptions("requestId", options, RULES);
  const { header = "X-Request-Id", keep = true, generate = () => crypto.randomUUID() } = options;
  const name = header.toLowerCase();
  // An in-process request has the id of the one that caused it.
  return fromSteps({
    before(request, context): string {
      const brought = keep ? request.headers.get(name) : null;
      return context.requestId = brought && WELL_FORMED.test(brought) ? brought : generate();
    },
    after: (_status, headers, id) => headers().set(name, id),
  });
}

import { fromSteps, type Middleware, type RequestHead } from "../core/mod.ts";
import { OriginList, vary } from "../http/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";

/** Which pages {@linkcode cors} admits, and what they may do. */
export interface CorsOptions {
  /** Origins such as `https://app.example.com`, a function that judges one, or `"*"` for any. */
  readonly origins: readonly string[] | "*" | ((origin: string) => boolean);
  /** Lets pages send cookies. It cannot go with `"*"`. */
  readonly credentials?: boolean;
  /** The verbs that pages may use. By default, any. */
  readonly methods?: readonly string[];
  /** The request headers that pages may send. By default, any. */
  readonly allowHeaders?: readonly string[];
  /** The response headers that pages may read beside the standard few, such as `Link`. */
  readonly exposeHeaders?: readonly string[];
  /** The seconds for which a browser keeps the answer to a preflight. The default is 600. */
  readonly maxAge?: number;
}

const RULES: Rules<CorsOptions> = {
  origins: is.required(is.either(is.texts, is.text, is.callback)),
  credentials: is.flag,
  methods: is.texts,
  allowHeaders: is.texts,
  exposeHeaders: is.texts,
  // Browsers read -1 as "never keep it".
  maxAge: is.either(is.count, is.oneOf(-1)),
};

/** Lets pages of other origins call the app. It answers their preflights before any filter runs. */
export function cors(options: CorsOptions): Middleware {
  checkOptions("cors", options ?? {}, RULES);
  const { origins, credentials, methods, allowHeaders, exposeHeaders, maxAge = 600 } = options;
  const grantFor = granter(origins, credentials);

  const preflight = ({ headers: asked }: RequestHead): Response => {
    const headers = new Headers({
      "access-control-allow-methods": methods?.join(", ").toUpperCase() ?? asked.get("access-control-request-method")!,
      "access-control-max-age": String(maxAge),
      "vary": "Access-Control-Request-Method, Access-Control-Request-Headers",
    });
    const allowed = allowHeaders?.join(", ") ?? asked.get("access-control-request-headers");
    if (allowed) headers.set("access-control-allow-headers", allowed);
    return new Response(null, { status: 204, headers });
  };

  return fromSteps({
    before: ({ method, headers }) => ({
      grant: grantFor(headers.get("origin")),
      isPreflight: method === "OPTIONS" && headers.has("access-control-request-method"),
    }),
    answer: (request, { grant, isPreflight }) => grant && isPreflight ? preflight(request) : undefined,
    after(_status, headersOf, { grant, isPreflight }) {
      const headers = headersOf();
      if (grant !== "*") vary(headers, "Origin");
      if (!grant) return;
      headers.set("access-control-allow-origin", grant);
      if (credentials) headers.set("access-control-allow-credentials", "true");
      if (exposeHeaders?.length && !isPreflight) {
        headers.append("access-control-expose-headers", exposeHeaders.join(", "));
      }
    },
  });
}

/** Gives what `Access-Control-Allow-Origin` says to an origin, if anything. */
function granter(origins: CorsOptions["origins"], credentials?: boolean): (origin: string | null) => string | null {
  if (typeof origins === "function") return (origin) => origin && verdictOf(origins(origin)) ? origin : null;
  const allowed = new OriginList(origins, "the origins of cors", ", or a function");
  if (!allowed.isAny) return (origin) => origin && allowed.has(origin) ? origin : null;
  if (credentials) throw new TypeError(`Cannot let any origin send credentials: list the origins in place of "*"`);
  return () => "*";
}

/** A promise counts as true, so an async function would admit every origin. */
function verdictOf(returned: unknown): unknown {
  if (!(returned instanceof Promise)) return returned;
  throw new TypeError('The function given as "origins" returned a promise: return true or false');
}

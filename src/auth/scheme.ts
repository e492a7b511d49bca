import type { Caller, Context, Credentials, Refusal, Settings } from "../core/mod.ts";
import { is, type Rules } from "../util/mod.ts";

/** A way for callers to prove who they are. `Who` is the kind of caller that it finds. */
export interface Scheme<Who extends Caller = Caller> {
  /** Its name in OpenAPI and in logs. An app numbers the schemes whose default names clash. */
  readonly name: string;
  /** The header that carries the credential. */
  readonly header: string;
  /** Never set. It carries the type for `callerOf`. */
  readonly callerType?: Who;
}

/** What `verify` gets beside the credential. It holds nothing of the route, so one verdict serves a whole MCP message. */
export interface VerifyContext<Services = unknown> {
  /** What `createApp` was given as `services`. */
  readonly services: Services;
  /** The host that the client asked for, by `trustProxy` and `publicUrl`. */
  readonly host: string;
  /** The client's address, through the proxies that `trustProxy` names. */
  readonly clientIp: string | undefined;
  /** Fires if the client leaves. */
  readonly signal: AbortSignal;
}

/** Finds the caller that a credential belongs to, or gives nothing to refuse it. It may throw an `HttpError`. */
export type Verify<Credential, Who extends Caller, Services = unknown> = (
  credential: Credential,
  context: VerifyContext<Services>,
) => Who | undefined | null | false | PromiseLike<Who | undefined | null | false>;

/** What every scheme can be given. */
export interface SchemeOptions {
  /** Its name in OpenAPI and in logs, of letters, digits, `.`, `_` and `-`. */
  readonly name?: string;
  /** Tells readers of the OpenAPI document how to get a credential. */
  readonly description?: string;
}

/** A scheme as the guards, OpenAPI and MCP see it. */
export interface SchemeDefinition extends Scheme {
  /** True if the app chose the name. */
  readonly isNamed: boolean;
  /** The first word of its challenge, such as `Bearer`. */
  readonly challenge: string;
  /** Set if an OAuth authorization server gives out the credentials. */
  readonly oauth?: { readonly issuer: string; readonly audiences: readonly string[] } | undefined;
  /** OpenAPI's Security Scheme Object. It throws if the app's settings do not allow the scheme. */
  describe(settings: Settings): SchemeObject;
  /** The errors that `verify` can throw beside a 401, for the documents to list. It is called at set-up. */
  refusals?(settings: Settings): readonly Refusal[];
  /** The credential, or `undefined` if none was sent. */
  read(context: Context): string | undefined;
  /** Gives what the app's `verify` gave, unchecked. */
  verify(credential: string, context: Context, resource: Credentials["resource"]): unknown;
}

export type SchemeObject =
  & { readonly description?: string | undefined }
  & (
    | { readonly type: "apiKey"; readonly in: "header" | "cookie"; readonly name: string }
    | { readonly type: "http"; readonly scheme: string; readonly bearerFormat?: string }
  );

export const WORD: Rules<{ word: string }>["word"] = {
  wanted: 'a name of letters, digits, ".", "_" and "-"',
  test: (value) => typeof value === "string" && /^[\w.-]+$/.test(value),
};

export const SCHEME_RULES: Rules<SchemeOptions> = { name: WORD, description: is.text };

export function naming({ name }: SchemeOptions, usual: string): Pick<SchemeDefinition, "name" | "isNamed"> {
  return { name: name ?? usual.replace(/[^\w.-]+/g, "_"), isNamed: name !== undefined };
}

/** A browser sends a cookie unasked, from any page and long after it has stopped working. */
export function usesCookie({ header }: SchemeDefinition): boolean {
  return header === "Cookie";
}

export function isBearer({ challenge }: SchemeDefinition): boolean {
  return challenge === "Bearer";
}

/** Makes the reader of `Authorization: <word> <credential>`. */
export function authorizationReader(word: string): SchemeDefinition["read"] {
  const wanted = word.toLowerCase();
  return (context) => {
    const text = context.header("authorization");
    if (text?.slice(0, wanted.length).toLowerCase() !== wanted) return undefined;
    return text.length === wanted.length || text[wanted.length] === " " ? text.slice(wanted.length).trim() : undefined;
  };
}

export function verifyContext<Services>(context: Context): VerifyContext<Services> {
  return new VerifyView(context);
}

/** A class, since an object literal with getters is slow to make for each request. */
class VerifyView<Services> implements VerifyContext<Services> {
  readonly services: Services;
  readonly #context: Context;

  constructor(context: Context) {
    this.services = context.settings.services as Services;
    this.#context = context;
  }

  get host(): string {
    return this.#context.url.host;
  }

  get clientIp(): string | undefined {
    return this.#context.clientIp;
  }

  get signal(): AbortSignal {
    return this.#context.signal;
  }
}

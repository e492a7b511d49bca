import type { ActionInfo } from "../core/mod.ts";
import { is, type Rules } from "../util/mod.ts";

/** A way to authenticate: OpenAPI's Security Scheme Object. */
export type SecurityScheme =
  & { readonly description?: string }
  & (
    | { readonly type: "apiKey"; readonly in: "header" | "query" | "cookie"; readonly name: string }
    | { readonly type: "http"; readonly scheme: string; readonly bearerFormat?: string }
    | { readonly type: "oauth2"; readonly flows: Readonly<Record<string, unknown>> }
    | { readonly type: "openIdConnect"; readonly openIdConnectUrl: string }
    | { readonly type: "mutualTLS" }
  );

/** Schemes that a request must satisfy together, each with the scopes that it needs. `{}` admits anyone. */
export type SecurityRequirement = Readonly<Record<string, readonly string[]>>;

/** An OpenAPI document, as plain JSON data. */
export type OpenApiDocument = {
  /** The version of OpenAPI. */
  openapi: "3.1.0" | "3.0.3";
  /** The API's title, version and the like. */
  info: { title: string; version: string; [field: string]: unknown };
  /** The operations, by path and then by verb in lower case. */
  paths: Record<string, Record<string, { operationId: string; [field: string]: unknown }>>;
  /** The named types and the security schemes. */
  components: { schemas: Record<string, Record<string, unknown>>; securitySchemes?: Record<string, unknown> };
  [field: string]: unknown;
};

/** What goes into a document beside the routes. */
export interface OpenApiOptions {
  /** The version of OpenAPI. The default is 3.1.0. */
  readonly openapi?: "3.1.0" | "3.0.3";
  /** The default is the app's name. */
  readonly title?: string;
  /** The version of the API. The default is the app's. */
  readonly version?: string;
  /** One line about the API. OpenAPI 3.0.3 has no place for it. */
  readonly summary?: string;
  /** An introduction, in Markdown. */
  readonly description?: string;
  /** The URL of the terms of service. */
  readonly termsOfService?: string;
  /** Who to ask about the API. */
  readonly contact?: { readonly name?: string; readonly url?: string; readonly email?: string };
  /** The API's licence. `identifier` is an SPDX expression, which OpenAPI 3.0.3 has no place for. */
  readonly license?: { readonly name: string; readonly url?: string; readonly identifier?: string };
  /** Where the API answers. The default is the app's `publicUrl`, if it has one. */
  readonly servers?: readonly { readonly url: string; readonly description?: string }[];
  /** The ways to authenticate, by name. They only document what the app's filters enforce. */
  readonly securitySchemes?: Readonly<Record<string, SecurityScheme>>;
  /**
   * The alternatives that admit a request: a list for all operations, or a function that gives the list for one, from
   * its `meta` for example. Where neither says anything, an operation needs the schemes whose header or query field it
   * reads.
   */
  readonly security?:
    | readonly SecurityRequirement[]
    | ((action: ActionInfo) => readonly SecurityRequirement[] | undefined);
}

export const OPENAPI_RULES: Rules<OpenApiOptions> = {
  openapi: is.anything,
  title: is.text,
  version: is.text,
  summary: is.text,
  description: is.text,
  termsOfService: is.text,
  contact: is.object,
  license: is.object,
  servers: is.list,
  securitySchemes: is.object,
  security: is.either(is.list, is.callback),
};

/** Throws for options from which no valid document can come. */
export function checkContent({ openapi = "3.1.0", securitySchemes = {}, security, license }: OpenApiOptions): void {
  const refuse = (cause: string): never => {
    throw new TypeError(`Cannot generate the OpenAPI document: ${cause}`);
  };
  if (openapi !== "3.1.0" && openapi !== "3.0.3") refuse(`"openapi" is "${openapi}", but must be "3.1.0" or "3.0.3"`);
  if (openapi === "3.1.0" && license?.url && license.identifier) {
    refuse('"license" takes "url" or "identifier", but not both');
  }
  for (const [name, { type }] of Object.entries(securitySchemes)) {
    if (!/^[\w.-]+$/.test(name)) refuse(`the scheme name "${name}" may hold only letters, digits, ".", "_" and "-"`);
    if (type === "mutualTLS" && openapi === "3.0.3") refuse(`3.0.3 has no "mutualTLS", which "${name}" uses`);
  }
  for (const name of typeof security === "function" ? [] : security?.flatMap(Object.keys) ?? []) {
    if (!Object.hasOwn(securitySchemes, name)) refuse(`the security scheme "${name}" is not in "securitySchemes"`);
  }
}

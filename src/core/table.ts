import type { ParamOptions, TSchema } from "../schema/mod.ts";

/** A verb that a route decorator can declare. */
export type Verb = "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "OPTIONS";

/** One part of a path: `rooms`, `:id`, `?:id` or `*:rest`. */
export interface Segment {
  /** Which of the four it is. */
  readonly kind: "literal" | "param" | "optional" | "glob";
  /** The text of a literal, or the name of anything else. */
  readonly name: string;
  /** True if no slash comes before it, as for the `.json` of `:name.json`. */
  readonly joined?: boolean;
}

/** A param of an action, a filter or an error handler. */
export interface ParamInfo {
  /** The key under which the method receives it. */
  readonly key: string;
  /** The segment, query field, form field or header that carries it. */
  readonly name: string;
  /**
   * Where it is looked for first. An absent optional segment falls back to the query, and the query to form data.
   * `form` is for files, which nothing else can carry.
   */
  readonly in: "path" | "query" | "header" | "form";
  /** What it must be: a schema of `t` as it was declared, and any other as its JSON Schema. */
  readonly schema: TSchema;
  /** False if it may be absent. */
  readonly required: boolean;
  /** What `param` said about it. */
  readonly options: ParamOptions;
  /** The method that takes it. */
  readonly owner: string;
}

/** A filter, as it applies to one action. */
export interface FilterInfo {
  /** When it runs. */
  readonly kind: "before" | "around" | "after";
  /** The filter method's name. */
  readonly method: string;
  /** The filter's own params. */
  readonly params: readonly ParamInfo[];
}

/** A class of errors that `@Rescue` can name. */
export type ErrorClass<Instance extends Error = Error> = abstract new (...args: never[]) => Instance;

/** An error handler, as it applies to one action. */
export interface RescueInfo {
  /** The errors that it answers, subclasses included. */
  readonly errorClass: ErrorClass;
  /** The status that it answers with. */
  readonly status: number;
  /** The handler method's name. */
  readonly method: string;
  /** The handler's own params. */
  readonly params: readonly ParamInfo[];
}

/** Data that a decorator from another entry, such as `@Mcp`, left on a class or a method. */
export interface Annotation {
  /** Tells whose data it is. */
  readonly key: symbol;
  /** The data. */
  readonly value: unknown;
}

/** A controller method with everything that runs around it. */
export interface ActionInfo {
  /** The controller that serves it, which may have inherited it. */
  readonly controller: ControllerInfo;
  /** The method's name. */
  readonly name: string;
  /** `GET` for a socket and for an action without a route. */
  readonly verb: Verb;
  /** The whole pattern, such as `/rooms/:id`. An action without a route has its controller's base. */
  readonly path: string;
  /** The parts of `path`. */
  readonly segments: readonly Segment[];
  /** `route` answers HTTP, `socket` upgrades, and `unrouted` can only be called in-process. */
  readonly kind: "route" | "socket" | "unrouted";
  /** The method's own params. */
  readonly params: readonly ParamInfo[];
  /**
   * Everything that a caller can send, once per place and name: the params of the method, its filters and its error
   * handlers, and the segments that none of them declares. One is required if any method that runs requires it.
   */
  readonly inputs: readonly ParamInfo[];
  /** The schema of the request body. */
  readonly body: TSchema | undefined;
  /** False if the body's schema is optional or has a default. */
  readonly bodyRequired: boolean;
  /** The schema of the result. */
  readonly response: TSchema | undefined;
  /** The declared status. Without one, a value is 200 and `undefined` is 204. */
  readonly status: number | undefined;
  /** The media type of the response, if the route fixes it. */
  readonly contentType: string | undefined;
  /** The media types that the request's body may have, if the route lists them. */
  readonly accepts?: readonly string[] | undefined;
  /** The media types that a success may have, if the route lists them. */
  readonly produces?: readonly string[] | undefined;
  /** The schemas of the headers of a success, by name, if the route has any. */
  readonly responseHeaders?: Readonly<Record<string, TSchema>> | undefined;
  /** The classes and statuses of the route's own errors, if it lists them. */
  readonly errors?: readonly (ErrorClass | number)[] | undefined;
  /** The route's own limit on the size of the body. */
  readonly maxBodyBytes: number | undefined;
  /** The route's own time limit, in milliseconds. */
  readonly timeout?: number;
  /** Your own data, from the route's spec. */
  readonly meta: Readonly<Record<string, unknown>>;
  /** In running order. */
  readonly filters: readonly FilterInfo[];
  /** One per error class. */
  readonly rescues: readonly RescueInfo[];
  /** True if `@ForceTls` applies to it. */
  readonly forceTls: boolean;
  /** The method's annotations, in source order with ancestors first. */
  readonly annotations: readonly Annotation[];
}

/** A controller that an app serves, with all that it inherits. */
export interface ControllerInfo {
  /** Unique in the app, such as `rooms`. */
  readonly name: string;
  /** The names of the groups around it, joined with `_`, which `name` starts with. */
  readonly group?: string;
  /** False if the name comes from the class at run time, which minifying changes. */
  readonly nameIsStable: boolean;
  /** The name of the class at run time. */
  readonly className: string;
  /** The class itself. */
  readonly class: abstract new (...args: never[]) => unknown;
  /** The prefix of its routes, such as `/rooms`. */
  readonly base: string;
  /** The parts of `base`. */
  readonly baseSegments: readonly Segment[];
  /** In source order with ancestors first. A method with several routes appears once for each. */
  readonly actions: readonly ActionInfo[];
  /** The media types of its responders, the default first. */
  readonly produces: readonly string[];
  /** The media types of its parsers, the default first. Both kinds of form are among them. */
  readonly consumes: readonly string[];
  /** Those of the two lists that it has without declaring them, and that a strict app offers only where a route asks. */
  readonly implied: { readonly produces: readonly string[]; readonly consumes: readonly string[] };
  /** The class's annotations, in source order with ancestors first. */
  readonly annotations: readonly Annotation[];
}

/** What an app serves, as read-only data. OpenAPI, MCP, the command line and the test client all read this. */
export interface RouteTable {
  /** In the order that `createApp` was given them. */
  readonly controllers: readonly ControllerInfo[];
  /** Every action that answers HTTP or upgrades to a WebSocket. */
  readonly routes: readonly ActionInfo[];
  /** The routes added with `app.handle`, and those that mounting OpenAPI or MCP added. */
  readonly plainRoutes: readonly { readonly verb: string; readonly path: string }[];
}

import {
  annotate,
  type Args,
  checkCalled,
  declareUnrouted,
  type MethodDecorator,
  type NoSpec,
} from "../../controller/mod.ts";
import { type Annotation, REPEATABLE, type RouteSpec } from "../../core/mod.ts";
import { checkOptions, is, type Rules } from "../../util/mod.ts";
import type { PromptMessage } from "../protocol/content.ts";

/** What a tool does to the world. Clients read it to decide whether to ask the user first. */
export type Behaviour = "read_only" | "additive" | "destructive" | "idempotent" | "open_world" | "closed_world";

/** How a method is served over MCP. On a class, it sets the defaults of the methods. */
export interface McpSpec {
  /** Not a tool, a prompt or a resource. The HTTP route stays. */
  readonly hide?: boolean;
  /** Always in `tools/list`, and not only in its toolbox. */
  readonly root?: boolean;
  /** The exact name. On a class, the name of the toolbox or the endpoint. */
  readonly name?: string;
  /** The name to show to people. */
  readonly title?: string;
  /** Replaces the hints that the verb gives. */
  readonly behaviour?: readonly Behaviour[];
  /** `card` is for cards alone, and `model` keeps cards from calling it. */
  readonly visibility?: "card" | "model";
  /** The path under `uiBase` of the card that shows the result. */
  readonly ui?: string;
  /** What the model reads in place of a body that the card shows. A function gets that body, as JSON. */
  readonly summary?: string | ((body: never) => string);
  /** Asks the user before the tool runs, and shows them its arguments. The HTTP route does not ask. */
  readonly confirm?: boolean;
  /** Adds to the tool's `_meta`. A method's keys go over its class's. */
  readonly meta?: Readonly<Record<string, unknown>>;
  /** Makes a GET route a resource too, at a URI or a template such as `app://rooms/{id}{?q}`. */
  readonly resource?: string;
  /** The resource's media type. The default is the response's. */
  readonly mimeType?: string;
  /** The milliseconds for which a client may keep a read of the resource. The default is 0. */
  readonly cacheTtl?: number;
  /** Lets clients hear of the resource's changes, from the watcher that `watch` was given. */
  readonly subscribe?: boolean;
  /** Keeps the connection alive during the call, and spools streamed output to a file. */
  readonly longRunning?: boolean;
  /** The largest result of a card's tool, a long call, a resource or a binary route. The default is 32 MiB. */
  readonly maxBytes?: number;
  /** On a class, gives it a server of its own at `<base>/mcp`, or at this path below the base. */
  readonly endpoint?: boolean | string;
}

/** An icon of a tool, a prompt, a resource or a server. */
export interface IconSpec {
  /** An `https:` or `data:` URL, a file under `uiBase`, or a path on this host. */
  readonly src: string;
  /** The image's media type. */
  readonly mimeType?: string;
  /** Such as `48x48`, or `any`. */
  readonly sizes?: readonly string[];
  /** The theme that it is drawn for. */
  readonly theme?: "light" | "dark";
}

/** A decorator for a controller or one of its methods. */
export type McpDecorator = (target: unknown, context: ClassDecoratorContext | ClassMethodDecoratorContext) => void;

/** A value, or a promise of it. */
export type Returning<Value> = Value | PromiseLike<Value>;

/** What a method without a route is for. */
export type Role = "tool" | "prompt" | "instructions";

interface Annotated {
  readonly annotations: readonly Annotation[];
}

// Registered, so that controllers built with another copy of this package are still understood.
const SPEC = Symbol.for("oribi.mcp.spec");
const ICON = Symbol.for("oribi.mcp.icon");
const ROLE = Symbol.for("oribi.mcp.role");

const ICON_RULES: Rules<IconSpec> = {
  src: is.required(is.text),
  mimeType: is.text,
  sizes: is.texts,
  theme: is.oneOf("light", "dark"),
};

/** Says how a method, or every method of a class, is served over MCP. */
export function Mcp(spec: McpSpec): McpDecorator {
  checkCalled("Mcp", arguments);
  if (!is.object.test(spec)) throw new TypeError(`Cannot use ${String(spec)} as the options of @Mcp: give an object`);
  return (_target, context) => {
    annotate(context, SPEC, spec);
    // A background job goes by the same word when its process dies.
    const words = [spec.behaviour].flat();
    if (spec.behaviour) annotate(context, REPEATABLE, words.includes("read_only") || words.includes("idempotent"));
  };
}

/** Adds an icon. Repeat it for other sizes and themes. A method without one has its class's. */
export function Icon(icon: IconSpec): McpDecorator {
  checkCalled("Icon", arguments);
  checkOptions("@Icon", icon, ICON_RULES);
  return (_target, context) => annotate(context, ICON, icon);
}

/** Makes a method a prompt. A string is one user message. It has no route, but runs behind the filters. */
export function Prompt<const Spec extends Pick<RouteSpec, "params"> = NoSpec>(
  spec?: Spec,
): MethodDecorator<Args<Spec>, Returning<string | readonly PromptMessage[]>> {
  checkCalled("Prompt", arguments);
  return inRole("prompt", spec);
}

/** Makes a method give the instructions of its controller's endpoint. It runs behind the filters as clients connect. */
export function Instructions<const Spec extends Pick<RouteSpec, "params"> = NoSpec>(
  spec?: Spec,
): MethodDecorator<Args<Spec>, Returning<string>> {
  checkCalled("Instructions", arguments);
  return inRole("instructions", spec);
}

/** What `@Mcp` leaves in the route table, for a bridge to leave there too. */
export function mcpAnnotation(spec: McpSpec): Annotation {
  return { key: SPEC, value: spec };
}

/** All that `@Mcp` said of a class or a method. A subclass's options override its ancestors'. */
export function specOf(subject: Annotated): McpSpec {
  const entries = valuesOf<McpSpec>(subject, SPEC).flatMap(Object.entries);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function iconsOf(subject: Annotated): IconSpec[] {
  return valuesOf(subject, ICON);
}

export function roleOf(subject: Annotated): Role | undefined {
  return valuesOf<Role>(subject, ROLE).at(-1);
}

/** Makes a tool of an action that no URL reaches. */
export function toolOnly(_method: unknown, context: ClassMethodDecoratorContext): void {
  annotate(context, ROLE, "tool");
}

function inRole(role: Role, spec: Pick<RouteSpec, "params"> | undefined) {
  checkOptions(role === "prompt" ? "@Prompt" : "@Instructions", spec ?? {}, { params: is.object });
  return (_method: unknown, context: ClassMethodDecoratorContext): void => {
    declareUnrouted(context, spec);
    annotate(context, ROLE, role);
  };
}

function valuesOf<Value>({ annotations }: Annotated, key: symbol): Value[] {
  return annotations.filter((annotation) => annotation.key === key).map(({ value }) => value as Value);
}

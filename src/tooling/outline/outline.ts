import { ownDeclarations } from "../../controller/mod.ts";
import { type ActionInfo, type App, type ControllerInfo, pipelineOf, relayedOf } from "../../core/mod.ts";

/** What describing needs to know of a running app. It is JSON, so the compiler can be in another process. */
export interface Outline {
  readonly strict: boolean;
  readonly controllers: readonly ControllerOutline[];
}

export interface ControllerOutline {
  readonly name: string;
  readonly className: string;
  /** The members of the class's own prototype. */
  readonly ownMembers: readonly string[];
  /** What the class's own `@Base` says. */
  readonly base?: { readonly path: string; readonly name: string };
  /** Its actions, then its filters and error handlers. */
  readonly methods: readonly MethodOutline[];
}

/** What a method does in its controller. */
export interface MethodOutline {
  readonly name: string;
  /** The keys of its arguments. */
  readonly keys: string[];
  /** Empty for a filter or an error handler. */
  readonly routes: RouteOutline[];
  /** True if what it returns is the body of a response. */
  returnsBody: boolean;
}

export interface RouteOutline {
  readonly status: ActionInfo["status"];
  /** True if the route has a `response` schema. */
  readonly response: boolean;
}

export function outlineOf(app: App): Outline {
  const { table, settings: { strict } } = pipelineOf(app);
  const controllers = table.controllers.filter((controller) => !relayedOf(controller)).map((controller) => {
    const base = ownDeclarations(controller.class).find((declaration) => declaration.type === "base");
    return {
      name: controller.name,
      className: controller.className,
      ownMembers: Object.getOwnPropertyNames(controller.class.prototype),
      base: base && { path: base.path, name: base.name },
      methods: methodsOf(controller),
    };
  });
  return { strict, controllers };
}

function methodsOf({ actions }: ControllerInfo): MethodOutline[] {
  const methods = new Map<string, MethodOutline>();
  const add = (name: string, params: ActionInfo["params"], returnsBody: boolean): MethodOutline => {
    const method = methods.get(name) ?? { name, keys: [], routes: [], returnsBody };
    for (const { key } of params) if (!method.keys.includes(key)) method.keys.push(key);
    method.returnsBody ||= returnsBody;
    methods.set(name, method);
    return method;
  };
  for (const action of actions) {
    // A method may also describe a param that it leaves to a filter, such as one in the base path.
    const method = add(action.name, [...action.params, ...action.inputs], action.kind === "route");
    method.routes.push({ status: action.status, response: action.response !== undefined });
    if (action.body) method.keys.push("body");
  }
  for (const { filters, rescues } of actions) {
    for (const { method, params } of filters) add(method, params, false);
    for (const { method, params } of rescues) add(method, params, true);
  }
  return [...methods.values()];
}

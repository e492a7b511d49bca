import {
  type ActionInfo,
  type App,
  type Controller,
  type InGroup,
  inputFor,
  type MethodName,
  paramText,
  pathFor,
  servedAs,
} from "../../core/mod.ts";
import type { EventStream, Redirect, Reply } from "../../http/mod.ts";
import { schemaOf } from "../../schema/mod.ts";
import { combineHeaders, type TestRequestInit } from "./request.ts";
import { readBody, ResponseError } from "./response-error.ts";
import { binaryBody, typedBody } from "./typed-body.ts";

/** A value as it is after a trip through JSON. */
type Json<Value> = unknown extends Value ? Value
  : Value extends { toJSON(): infer Written } ? Written
  : Value extends bigint ? string
  : Value extends string | number | boolean ? Value
  : Value extends readonly unknown[] ? { [Index in keyof Value]: Json<Value[Index]> }
  : Value extends object
    ? { [Key in keyof Value as Value[Key] extends (...args: never[]) => unknown ? never : Key]: Json<Value[Key]> }
  : Value;

/**
 * What a typed call resolves to. Raw content is `unknown`: by its media type, it is parsed or stays a `Response`.
 * @internal
 */
type Received<Result> = Result extends Reply<number, infer Value> ? Received<Value>
  : Result extends Redirect | EventStream | File ? Response
  : Result extends Response | Blob | ArrayBuffer | ArrayBufferView | AsyncIterable<unknown> ? unknown
  : Json<Result>;

/** @internal A body may leave out what its schema has defaults for, which its type does not show. */
type Sendable<Args> = { [Key in keyof Args]?: Key extends "body" ? Partial<Args[Key]> : Args[Key] };

/** A controller's methods as requests. The params of its base path and its filters are arguments too. */
export type TypedCalls<Instance> = {
  readonly [Name in MethodName<Instance>]: Instance[Name] extends (args: infer Taken, ...rest: never[]) => infer Result
    ? (
      args?: Sendable<NonNullable<Taken>> & Readonly<Record<string, unknown>>,
      init?: TestRequestInit,
    ) => Promise<Received<Awaited<Result>>>
    : never;
};

type Args = Readonly<Record<string, unknown>>;
type Send = (path: string, init: TestRequestInit) => Promise<Response>;

export function typedCalls<Instance extends Controller>(
  app: App,
  controller: new (context: never) => Instance,
  send: Send,
  options: InGroup | undefined,
): TypedCalls<Instance> {
  const info = servedAs(app.table, controller, options);
  if (!info) throw new TypeError(`Cannot call ${controller.name}: it is not among this app's controllers`);
  const methods = Map.groupBy(info.actions.filter(({ kind }) => kind === "route"), ({ name }) => name);
  return Object.fromEntries(
    [...methods].map(([name, routes]) => [
      name,
      (args: Args = {}, init: TestRequestInit = {}) => call(routeFor(routes, args), args, init, send),
    ]),
  ) as TypedCalls<Instance>;
}

async function call(route: ActionInfo, { body, ...params }: Args, init: TestRequestInit, send: Send): Promise<unknown> {
  const headers = new Headers({ accept: "application/json, */*;q=0.1" });
  const files: Record<string, unknown> = {};
  for (const input of route.inputs) {
    const value = Object.hasOwn(params, input.key) ? params[input.key] : undefined;
    if (value === undefined || value === null) continue;
    if (input.in === "header") headers.set(input.name, paramText(input, schemaOf(input.schema).encodeArgument(value)));
    if (input.in === "form") files[input.name] = value;
  }
  const content = route.body && body !== undefined ? schemaOf(route.body).encodeArgument(body) : body;

  const binary = binaryBody(route, content, headers);
  const response = await send(pathFor([route], params), {
    method: route.verb,
    ...binary ?? await typedBody(content, files),
    ...init,
    headers: combineHeaders(headers, init.headers),
  });
  if (response.status >= 400) {
    throw new ResponseError(`${route.controller.className}.${route.name}`, response, await readBody(response));
  }
  if (response.status >= 300) return response;
  const type = response.headers.get("content-type");
  const isData = !response.headers.has("content-disposition") &&
    /^text\/(?!event-stream)|^application\/(.*\+)?(json|xml|yaml)\s*(;|$)/i.test(type ?? "");
  return isData || (type === null && !response.body) ? await readBody(response) : response;
}

/** Of a method's routes, the one with the most path params, among those whose required params are all given. */
function routeFor(routes: readonly ActionInfo[], args: Args): ActionInfo {
  const fit = (route: ActionInfo): number =>
    route.segments.reduce((sum, segment) => {
      const input = inputFor(route, segment);
      return input && args[input.key] != null ? sum + 1 : segment.kind === "param" ? -Infinity : sum;
    }, 0);
  return routes.reduce((best, route) => fit(route) > fit(best) ? route : best);
}

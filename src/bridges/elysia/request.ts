import { type ActionInfo, type Context, inputFor, type InputSource, Json, type ParamInfo } from "../../core/mod.ts";
import { InvalidParamError, MissingParamError, parseIfJson } from "../../http/mod.ts";
import { requestOf, textOf } from "../common/mod.ts";
import { bodyFor } from "./body.ts";
import type { ElysiaRoute } from "./routes.ts";

type ValueOf = (input: ParamInfo) => unknown;

/** The request for an in-process call, written as Elysia reads it. */
export async function requestFor(route: ElysiaRoute, context: Context, source: InputSource): Promise<Request> {
  const { action, signal, request } = context;
  const valueOf: ValueOf = (input) => {
    const raw = source.find(input, input.schema.type === "array", undefined);
    return (raw instanceof Json ? raw.value : raw) ?? undefined;
  };
  const query = [
    ...action!.inputs.filter((input) => input.in === "query")
      .flatMap((input) => queryTexts(input, valueOf(input), route).map((text) => [input.name, text])),
    // Middleware may have added fields that the route does not declare.
    ...[...new URL(request.url).searchParams].filter(([name]) => !action!.inputs.some((input) => input.name === name)),
  ];
  // Elysia looks for the path from the twelfth character on, and would miss it after a shorter origin.
  const origin = context.url.origin.length < 11 ? `${context.url.protocol}//localhost` : context.url.origin;
  const search = query.length > 0 ? `?${new URLSearchParams(query)}` : "";

  const { jsonDepth } = context.settings.limits;
  const given = request.body ? parseIfJson(await request.clone().text(), Infinity, true) : undefined;
  const body = bodyFor(route, given, jsonDepth);
  return requestOf(origin + pathOf(route, action!, valueOf) + search, route.method, request.headers, body, signal);
}

function pathOf(route: ElysiaRoute, action: ActionInfo, valueOf: ValueOf): string {
  const parts: string[] = [];
  let leftOut: ParamInfo | undefined;
  for (const segment of action.segments) {
    const input = inputFor(action, segment);
    const value = input && valueOf(input);
    if (!input) parts.push(segment.name);
    else if (value === undefined && segment.kind === "optional") leftOut ??= input;
    else if (value === undefined && segment.kind === "param") throw missing(input);
    // A later value would be taken for the one that is absent.
    else if (leftOut && segment.kind === "optional") throw missing(leftOut);
    else parts.push(pathText(input, textOf(value ?? ""), segment.kind === "glob"));
  }
  return `/${parts.join("/")}${parts.length > 0 && route.path.endsWith("/") ? "/" : ""}`;
}

/** Elysia leaves the wildcard as it is written, and a slash in a param encoded. A handler must not get another value. */
function pathText({ name }: ParamInfo, text: string, isWildcard: boolean): string {
  if (!isWildcard && !text.includes("/")) return encodeURIComponent(text.toWellFormed());
  if (isWildcard && new URL(`http://localhost/${text}`).pathname === `/${text}`) return text;
  const message = isWildcard
    ? 'Expected a path as it is written in a URL: percent-encoded, and without "." or ".."'
    : 'Expected text without "/", which Elysia passes on only as "%2F"';
  throw new InvalidParamError([{ name, in: "path", message }]);
}

function queryTexts({ name }: ParamInfo, value: unknown, { standardQuery }: ElysiaRoute): string[] {
  if (value === undefined) return [];
  if (!Array.isArray(value) || standardQuery || value.some((item) => item instanceof Object)) return [textOf(value)];
  const texts = value.map(textOf);
  if (!texts.some((text) => /,|^\[/.test(text))) return texts;
  const message = 'Expected items without a comma or a leading "[", since Elysia would split them';
  throw new InvalidParamError([{ name, in: "query", message }]);
}

function missing({ name }: ParamInfo): MissingParamError {
  return new MissingParamError([{ name, in: "path", message: "Expected a value" }]);
}

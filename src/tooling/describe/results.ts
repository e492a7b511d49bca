import ts from "typescript";
import type { ResultDescription } from "../../core/mod.ts";
import type { SourceMethod } from "./classes.ts";
import type { RouteOutline } from "../outline/mod.ts";
import { builtInClassesOf, hasWellKnownSymbol, isInferred, isUnresolved, leavesOf, membersOf } from "./type-facts.ts";
import type { WireTypes } from "./wire-types.ts";

type Kind = ResultDescription["kind"];

const KINDS: readonly Kind[] = ["value", "binary", "events", "redirect", "response", "empty"];

/** Splits a method's return type into its responses, by kind and status. `routes` is empty for an error handler. */
export function resultsOf(
  method: SourceMethod,
  routes: readonly RouteOutline[],
  types: WireTypes,
): ResultDescription[] {
  const { program, checker } = types;
  types.begin(method);
  const [declaration] = method.declarations;
  const groups = new Map<string, { kind: Kind; status: number | undefined; members: ts.Type[] }>();

  function add(type: ts.Type, status?: number): void {
    // A returned `HttpError` counts as thrown.
    if (type.flags & ts.TypeFlags.Never || isHttpError(type)) return;
    const standsApart = (leaf: ts.Type) =>
      isOribiClass(leaf, "Reply") || isHttpError(leaf) || kindOf(leaf, program) !== "value";
    if (type.isUnion() && type.types.some(standsApart)) {
      return membersOf(type).forEach((member) => add(member, status));
    }
    if (isOribiClass(type, "Reply")) {
      const [statuses, value] = checker.getTypeArguments(type as ts.TypeReference);
      for (const leaf of leavesOf(statuses)) {
        if (leaf.isNumberLiteral()) add(value, leaf.value);
        else {
          types.warnOfGap(
            "Cannot tell the status of a reply: give it a literal type, such as 201 or 200 | 201",
            declaration,
          );
          put("response", undefined, type);
        }
      }
      return;
    }
    put([204, 205, 304].includes(status!) ? "empty" : kindOf(type, program), status, type);
  }

  function put(kind: Kind, status: number | undefined, type: ts.Type): void {
    const group = groups.get(`${kind} ${status}`) ?? { kind, status, members: [] };
    groups.set(`${kind} ${status}`, group);
    group.members.push(type);
  }

  function schemaOf(members: ts.Type[], status: number | undefined): ResultDescription["schema"] {
    // A route's `response` schema replaces the return type, which may name fields that the schema keeps private.
    if (status === undefined && routes.length > 0 && routes.every(({ response }) => response)) return undefined;
    if (isInferred(declaration) && members.some((type) => type.flags & ts.TypeFlags.Any && !isUnresolved(type))) {
      types.warnOfGap(`Cannot describe a result that is inferred as "any": declare the return type`, declaration);
      return;
    }
    return types.schemaOf(members, declaration);
  }

  for (const signature of method.signatures) {
    const returned = signature.getReturnType();
    add(checker.getAwaitedType(returned) ?? returned);
  }
  return [...groups.values()]
    .sort((one, other) =>
      (one.status ?? 0) - (other.status ?? 0) || KINDS.indexOf(one.kind) - KINDS.indexOf(other.kind)
    )
    .map(({ kind, status, members }) => (
      { kind, status, schema: kind === "value" ? schemaOf(members, status) : undefined }
    ));
}

export function kindOf(type: ts.Type, program: ts.Program): Kind {
  if (type.flags & ts.TypeFlags.VoidLike) return "empty";
  if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return "value";
  if (isOribiClass(type, "Redirect")) return "redirect";
  if (isOribiClass(type, "EventStream")) return "events";
  const classes = builtInClassesOf(type, program);
  if (classes.includes("Response")) return "response";
  const isBinary = classes.some((name) => ["Blob", "ArrayBuffer", "ReadableStream"].includes(name)) ||
    ["buffer", "byteOffset", "byteLength"].every((name) => type.getProperty(name)) ||
    hasWellKnownSymbol(type, "asyncIterator");
  return isBinary ? "binary" : "value";
}

/** Tells Oribi's classes from a user's of the same name, by a private field that also survives in `.d.ts` files. */
export function isOribiClass({ symbol }: ts.Type, name: "Reply" | "Redirect" | "EventStream"): boolean {
  return symbol?.name === name && symbol.members?.has(ts.escapeLeadingUnderscores("oribiBrand")) === true;
}

function isHttpError(type: ts.Type): boolean {
  if (type.symbol?.name === "HttpError") return ["status", "detail", "stack"].every((name) => type.getProperty(name));
  return type.getBaseTypes()?.some(isHttpError) ?? false;
}

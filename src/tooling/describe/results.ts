import ts from "typescript";
import type { ResultDescription } from "../../core/mod.ts";
import type { SourceMethod } from "./classes.ts";
import type { RouteOutline } from "../outline/mod.ts";
import { builtInClassesOf, hasWellKnownSymbol, isInferred, isUnresolved, leavesOf, membersOf } from "./type-facts.ts";
import type { WireTypes } from "./wire-types.ts";

type Kind = ResultDescription["kind"];

/** `any` is the status of an error handler's `reply(error.status, …)`. */
type Status = number | "any" | undefined;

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
  const groups = new Map<string, { kind: Kind; status: Status; members: ts.Type[] }>();

  const isHandler = routes.length === 0;
  // An error that an action returns counts as thrown.
  const isThrown = (type: ts.Type) => isHandler ? isHttpError(type) : isError(type, program);

  function add(type: ts.Type, status?: Status): void {
    if (type.flags & ts.TypeFlags.Never || isThrown(type)) return;
    const standsApart = (leaf: ts.Type) =>
      isOribiClass(leaf, "Reply") || isThrown(leaf) || kindOf(leaf, program) !== "value";
    if (type.isUnion() && type.types.some(standsApart)) {
      return membersOf(type).forEach((member) => add(member, status));
    }
    if (isOribiClass(type, "Reply")) {
      const [statuses, value] = checker.getTypeArguments(type as ts.TypeReference);
      for (const leaf of leavesOf(statuses)) {
        if (leaf.isNumberLiteral()) add(value, leaf.value);
        else if (isHandler) add(value, "any");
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
    put([204, 205, 304].includes(status as number) ? "empty" : kindOf(type, program), status, type);
  }

  function put(kind: Kind, status: Status, type: ts.Type): void {
    const group = groups.get(`${kind} ${status}`) ?? { kind, status, members: [] };
    groups.set(`${kind} ${status}`, group);
    group.members.push(type);
  }

  function schemaOf(members: ts.Type[], status: Status): ResultDescription["schema"] {
    // A route's `response` schema replaces the return type, which may name fields that the schema keeps private.
    if (status === undefined && routes.length > 0 && routes.every(({ response }) => response)) return undefined;
    if (
      isInferred(declaration, checker) && members.some((type) => type.flags & ts.TypeFlags.Any && !isUnresolved(type))
    ) {
      types.warnOfGap(`Cannot describe a result that is inferred as "any": declare the return type`, declaration);
      return;
    }
    return types.schemaOf(members, declaration);
  }

  for (const signature of method.signatures) {
    const returned = signature.getReturnType();
    add(checker.getAwaitedType(returned) ?? returned);
  }
  // Any status may be one of those that are named.
  for (const { kind, status, members } of groups.values()) {
    if (typeof status === "number") members.push(...groups.get(`${kind} any`)?.members ?? []);
  }
  const rank = (status: Status) => status === "any" ? 1000 : status ?? 0;
  return [...groups.values()]
    .sort((one, other) => rank(one.status) - rank(other.status) || KINDS.indexOf(one.kind) - KINDS.indexOf(other.kind))
    .map(({ kind, status, members }) => ({
      kind,
      ...status === "any" ? { anyStatus: true } : { status },
      schema: kind === "value" ? schemaOf(members, status) : undefined,
    }));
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

/** Only a class counts, since a plain `{ name, message }` passes for the interface `Error`. */
function isError(type: ts.Type, program: ts.Program): boolean {
  return Boolean(type.symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Variable)) &&
    builtInClassesOf(type, program).includes("Error");
}

function isHttpError(type: ts.Type): boolean {
  if (type.symbol?.name === "HttpError") return ["status", "detail", "stack"].every((name) => type.getProperty(name));
  return type.getBaseTypes()?.some(isHttpError) ?? false;
}

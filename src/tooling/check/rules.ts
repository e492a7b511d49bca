import { distance } from "fastest-levenshtein";
import ts from "typescript";
import {
  type ActionInfo,
  type ControllerInfo,
  describedMethod,
  isImplied,
  type ResultDescription,
} from "../../core/mod.ts";
import type { InspectedServer, InspectedTool, McpServer } from "../../mcp/mod.ts";
import { snakeCase } from "../../util/mod.ts";
import { placeOf, type Source } from "../describe/mod.ts";
import { type Finding, placeIn } from "./findings.ts";
import { schemaFaults } from "./schema-faults.ts";

const MAX_DESCRIPTION = 2048;
const MAX_NAME = 60;

/** Words that, at the start of a name, suggest that a tool changes something. */
const WRITES = new Set(
  ("add approve assign cancel clear create delete destroy disable drop enable execute import insert invite logout " +
    "mark modify move patch publish purge put register reject remove rename replace reset restart revoke save send " +
    "set start stop submit subscribe toggle trigger unsubscribe update upload upsert write").split(" "),
);
/** These are seldom nouns, so they also count at the end of a name such as `cacheReset`. */
const WRITES_AT_THE_END = new Set(["create", "delete", "destroy", "purge", "remove", "reset", "revoke"]);
const READS = new Set(["can", "check", "count", "find", "get", "is", "last", "list", "preview", "search", "show"]);

export function controllerFindings({ name, className, base, nameIsStable }: ControllerInfo, source: Source): Finding[] {
  const findings: Finding[] = [];
  const place = placeIn(source, name);
  if (!nameIsStable) {
    const message = `Minifying would rename the routes and tools of ${className}: add @Base("${base}")`;
    findings.push({ rule: "minify", message, place });
  }
  const tooLong = lengthFault(className, source.description.controllers[name].doc ?? "");
  if (tooLong) findings.push({ rule: "long-description", message: tooLong, place });
  return findings;
}

/** A segment that has no schema, beside a query param whose name was probably meant for it. */
export function paramFindings(action: ActionInfo, source: Source): Finding[] {
  const all = [action, ...action.filters].flatMap(({ params }) => params);
  const declared = all.filter((param) => !isImplied(param));
  const bare = all.filter(({ name }) => !declared.some((param) => param.in === "path" && param.name === name))
    .filter(isImplied);
  return bare.flatMap(({ name }) =>
    declared.filter((param) => param.in === "query" && isNearMiss(param.name, name)).map((param): Finding => ({
      rule: "param",
      message: `The param "${param.name}" is read from the query, and ":${name}" in ${action.path} has no schema: ` +
        `rename it to "${name}", or declare both`,
      place: placeIn(source, action.controller.name, param.owner),
    }))
  );
}

/** True if names differ only in case and separators, and in one letter or the order of two. */
function isNearMiss(...names: [string, string]): boolean {
  const [one, other] = names.map((name) => name.toLowerCase().replace(/[_-]/g, ""));
  const sorted = (name: string) => [...name].sort().join();
  return distance(one, other) <= (sorted(one) === sorted(other) ? 2 : Math.max(one.length, other.length) > 1 ? 1 : 0);
}

export function serverFindings(server: InspectedServer, source: Source): Finding[] {
  const unwatched = server.unwatched.map(({ template, action }): Finding => ({
    rule: "watcher",
    message: `Subscribers to "${template.text}" would never hear of a change: give it a watcher with mcp.watch`,
    place: placeIn(source, action.controller.name, action.name),
  }));
  return [...server.tools.flatMap((tool) => toolFindings(tool, server, source)), ...unwatched];
}

/** An endpoint's method that is named `instructions` and never runs, as it lacks the decorator. */
export function instructionsFindings(
  { catalogue: { controller, instructions } }: McpServer,
  source: Source,
): Finding[] {
  if (!controller || instructions || controller.actions.some(({ name }) => name === "instructions")) return [];
  if (!("instructions" in controller.class.prototype)) return [];
  const written = source.declarations.get(controller.name) as ts.ClassLikeDeclaration | undefined;
  const method = written?.members.find(({ name }) => name?.getText() === "instructions");
  return [{
    rule: "instructions",
    message: `Clients never get ${controller.className}.instructions: give the method @Instructions()`,
    place: method ? placeOf(method) : placeIn(source, controller.name),
  }];
}

function toolFindings(tool: InspectedTool, server: InspectedServer, source: Source): Finding[] {
  const { name, action, spec: options } = tool;
  const findings: Finding[] = [];
  const place = placeIn(source, action.controller.name, action.name);
  const add = (rule: Finding["rule"], message: string): void => void findings.push({ rule, message, place });

  const doc = describedMethod(source.description, action.controller, action.name)?.doc;
  if (!doc || doc === `${action.verb} ${action.path}`) {
    add("doc", `The tool "${name}" has no doc comment: say what it does, in /** */ directly above the method`);
  }
  if (hasUnknownResult(tool, source)) {
    add("return-type", `The tool "${name}" has no known return type: declare one, or give the route a "response"`);
  }
  const tooLong = lengthFault(`"${name}"`, tool.description);
  if (tooLong) add("long-description", tooLong);
  const fullName = `${server.name}:${name}`;
  if (fullName.length > MAX_NAME) {
    add(
      "long-name",
      `The name "${fullName}" has ${fullName.length} characters with the server's, and clients cut or drop it past ` +
        `${MAX_NAME}: shorten it with @Mcp({ name })`,
    );
  }
  for (const fault of schemaFaults(tool.inputSchema)) add("schema", `Clients refuse the input of "${name}": ${fault}`);
  if (action.verb === "GET" && !options.behaviour && [action.name, options.name ?? ""].some(soundsLikeWrite)) {
    add(
      "behaviour",
      `The tool "${name}" sounds as if it writes, but clients run a GET without asking: use another verb, ` +
        `or say what it does with @Mcp({ behaviour })`,
    );
  }
  return findings;
}

function lengthFault(owner: string, { length }: string): string | undefined {
  if (length <= MAX_DESCRIPTION) return undefined;
  return `The description of ${owner} has ${length} characters, and clients cut it at ${MAX_DESCRIPTION}: shorten it`;
}

function hasUnknownResult({ action }: InspectedTool, { description, declarations }: Source): boolean {
  if (action.response || action.contentType) return false;
  const returns = describedMethod(description, action.controller, action.name)?.returns ?? [];
  const declaration = declarations.get(`${action.controller.name}.${action.name}`);
  // Only a lone `Response` is unknown. Beside a typed result, it is assumed to be an error response.
  if (returns.length === 1 && returns[0].kind === "response") return !(declaration && callsContent(declaration));
  return returns.some(isUnknownValue);
}

function isUnknownValue({ kind, schema = {} }: ResultDescription): boolean {
  return kind === "value" && Object.keys(schema).length === 0;
}

/** `content(…)` returns a `Response`, but its MCP content blocks need no return type. */
function callsContent(node: ts.Node): boolean {
  return ts.isCallExpression(node) && /(^|\.)content$/.test(node.expression.getText()) ||
    Boolean(ts.forEachChild(node, callsContent));
}

function soundsLikeWrite(name: string): boolean {
  const words = snakeCase(name).match(/[a-z]+/g) ?? [""];
  return WRITES.has(words[0]) || WRITES_AT_THE_END.has(words.at(-1)!) && !words.some((word) => READS.has(word));
}

import type { ParserEntry, ResponderFunction } from "../http/mod.ts";
import { checkOptions, is } from "../util/mod.ts";
import { checkCalled, declaring } from "./declarations.ts";
import type { ControllerDecorator } from "./signatures.ts";

/** Writes results in a media type, for the clients whose `Accept` picks it. `default` makes it the first choice. */
export function Responder(
  type: string,
  write: ResponderFunction,
  options: { readonly default?: boolean } = {},
): ControllerDecorator {
  checkCalled("Responder", arguments);
  checkOptions("@Responder", { type, write }, { type: is.required(is.text), write: is.required(is.callback) });
  checkOptions("@Responder", options, { default: is.flag });
  return declaring({ type: "responder", entry: { type, write }, isDefault: options.default ?? false });
}

/** Reads bodies of a media type from their text. `default` makes it read those that have no `Content-Type` too. */
export function Parser(
  type: string,
  parse: (text: string) => unknown,
  options?: { readonly default?: boolean; readonly binary?: false },
): ControllerDecorator;
/** Reads bodies of a media type from their bytes. */
export function Parser(
  type: string,
  parse: (bytes: Uint8Array) => unknown,
  options: { readonly default?: boolean; readonly binary: true },
): ControllerDecorator;
export function Parser(
  type: string,
  parse: (body: never) => unknown,
  options: { readonly default?: boolean; readonly binary?: boolean } = {},
): ControllerDecorator {
  checkCalled("Parser", arguments);
  checkOptions("@Parser", { type, parse }, { type: is.required(is.text), parse: is.required(is.callback) });
  checkOptions("@Parser", options, { default: is.flag, binary: is.flag });
  const entry = { type, reads: options.binary ? "bytes" : "text", parse } as ParserEntry;
  return declaring({ type: "parser", entry, isDefault: options.default ?? false });
}

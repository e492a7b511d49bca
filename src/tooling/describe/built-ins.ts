import * as model from "ts-json-schema-generator";
import { wireForm } from "../../schema/mod.ts";
import { RawSchemaType } from "./model.ts";

export const BIGINT: model.BaseType = new RawSchemaType("bigint", () => wireForm({ type: "bigint" }, "json"));
export const INTEGER: model.BaseType = new RawSchemaType("integer", () => ({ type: "integer" }));
const BYTES = new RawSchemaType("bytes", () => wireForm({ type: "Uint8Array" }, "json"));

/** The JSON of those of the runtime's classes that have one. `Instant` and `PlainDate` are Temporal's. */
const FORMS = new Map<string, model.BaseType>([
  ["String", new model.StringType()],
  ["Number", new model.NumberType()],
  ["Boolean", new model.BooleanType()],
  ["BigInt", BIGINT],
  ["Date", text("date-time")],
  ["Instant", text("date-time")],
  ["PlainDate", text("date")],
  ["URL", text("uri")],
  ["Uint8Array", BYTES],
  ["ArrayBuffer", BYTES],
  ["DataView", BYTES],
]);

/** The JSON of an instance of these classes, if it is a single value. */
export function builtInForm(classes: readonly string[]): model.BaseType | undefined {
  return classes.map((name) => FORMS.get(name)).find(Boolean);
}

export function isBytes(classes: readonly string[]): boolean {
  return builtInForm(classes) === BYTES;
}

function text(format: string): model.BaseType {
  return new RawSchemaType(format, () => ({ type: "string", format }));
}

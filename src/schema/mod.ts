// The door to schemas. `schema.ts` says what one does, and `adapter.ts` what it needs from a library.
export type { Static, StaticDecode, TObject, TOptional, TSchema } from "@sinclair/typebox";
export { publish, type Schema, schemaOf } from "./schema.ts";
export { type FileOptions, param, type ParamOptions, t, type TFile, withoutNestedDefaults } from "./t.ts";
export { TypeFilters } from "./type-filter.ts";
export type { Raw } from "./form.ts";
export { TextReader } from "./text.ts";
export { adopt, isOneSchema } from "./adopt.ts";
export type { AnySchema, Checked, Infer, Integer, IsOptional, PlainSchema, StandardSchema } from "./declared.ts";
export { ifInvalid, Invalid, Pending, settled } from "./invalid.ts";
export { knownNames } from "./expected.ts";
export { planWithoutNulls } from "./nulls.ts";
export { Validator } from "./validator.ts";
export { UNCHECKED } from "./typebox.ts";
export { type FindUnknown, MAX_UNKNOWN, planUnknown, type UnknownField } from "./unknown.ts";

// For those who publish JSON Schema.
export { claimName, freeName, inlineTypes, type NamedType, NamedTypes, safeName } from "./named-types.ts";
export { tagOf, withDiscriminator } from "./discriminator.ts";
export { makePortable, mergeIntersection, portableSchema, withItems } from "./portable.ts";
export { tidyRecord, tidyTuple, tidyUnion } from "./tidy.ts";
export { type FileForm, hasFile, isPattern, wireForm, withoutSafeBounds } from "./wire-forms.ts";
export * from "./walk.ts";

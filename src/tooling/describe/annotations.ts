import { type Annotations, ExtendedAnnotationsReader } from "ts-json-schema-generator";
import type ts from "typescript";
import { isPattern } from "../../schema/mod.ts";
import { commentAbove } from "./comments.ts";
import type { Warn } from "./type-facts.ts";

const isCount = (value: unknown): boolean => Number.isInteger(value) && value as number >= 0;

const KEYWORDS: Readonly<Record<string, (value: unknown) => boolean>> = {
  type: (value) => value === "integer",
  format: (value) => /^\S+$/.test(String(value)),
  pattern: isPattern,
  minimum: Number.isFinite,
  maximum: Number.isFinite,
  exclusiveMinimum: Number.isFinite,
  exclusiveMaximum: Number.isFinite,
  multipleOf: (value) => Number.isFinite(value) && value as number > 0,
  minLength: isCount,
  maxLength: isCount,
  minItems: isCount,
  maxItems: isCount,
  uniqueItems: (value) => typeof value === "boolean",
  examples: Array.isArray,
};

/** The keywords that the comment on a type or a property adds to its schema. */
export function annotationsOf(node: ts.Node | undefined, checker: ts.TypeChecker, warn: Warn): Annotations {
  const comment = node && commentAbove(node);
  if (!comment) return {};
  const annotations: Annotations = {};
  if (comment.doc) annotations.description = comment.doc;
  if (comment.deprecated !== undefined) annotations.deprecated = true;
  for (const [keyword, value] of Object.entries(new ExtendedAnnotationsReader(checker).getAnnotations(node) ?? {})) {
    if (!Object.hasOwn(KEYWORDS, keyword)) continue;
    if (KEYWORDS[keyword](value)) annotations[keyword] = value;
    else warn(`Cannot use ${JSON.stringify(value)} as the "${keyword}" of a schema: correct the tag`, node);
  }
  return annotations;
}

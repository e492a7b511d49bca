import { clip } from "../util/mod.ts";
import { HttpError } from "./errors.ts";

/** Opens the message for a value that is absent. */
export const MISSING = "Missing: ";

/** One thing that is wrong with a request's params or body. */
export interface ParamIssue {
  /** The name on the wire. Inside a body or a list, it is a path such as `guests[0].email`. */
  readonly name: string;
  /** Where the value was expected. */
  readonly in: "path" | "query" | "header" | "form" | "body";
  /** What would be right. */
  readonly message: string;
}

/** A required param or body field is absent. It is answered with 422. */
export class MissingParamError extends HttpError {
  /** The class's name. */
  override readonly name: string = "MissingParamError";

  /** Takes every field that is absent. */
  constructor(readonly issues: readonly ParamIssue[]) {
    super(422, summarise(issues));
  }
}

/** A param or the body is malformed or does not fit its schema. It is answered with 400. */
export class InvalidParamError extends HttpError {
  /** The class's name. */
  override readonly name: string = "InvalidParamError";

  /** Takes every field that is wrong or absent. */
  constructor(readonly issues: readonly ParamIssue[]) {
    super(400, summarise(issues));
  }
}

export function malformedBody(message: string): InvalidParamError {
  return new InvalidParamError([{ name: "body", in: "body", message: clip(message) }]);
}

function summarise(issues: readonly ParamIssue[]): string {
  const shown = issues.slice(0, 5).map(sentenceFor);
  return [...shown, ...issues.length > shown.length ? [`And ${issues.length - shown.length} more`] : []].join(". ");
}

/** Such as `Missing "building" in the query: expected a string`. */
function sentenceFor({ name, in: place, message }: ParamIssue): string {
  const quoted = JSON.stringify(name);
  const field = place === "header" ? `header ${quoted}` : `${quoted} in the ${place}`;
  const subject = place === "body" && name === "body" ? "body" : field;
  return message.startsWith(MISSING)
    ? `Missing ${subject}: ${message.slice(MISSING.length)}`
    : `Invalid ${subject}: ${message.replace(/^(Expected|Cannot)\b/, (word) => word.toLowerCase())}`;
}

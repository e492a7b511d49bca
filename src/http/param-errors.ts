import { clip } from "../util/mod.ts";
import { HttpError } from "./errors.ts";

/** Opens the message for a value that is absent. */
export const MISSING = "Missing: ";

export const ISSUE_CODES = [
  "missing",
  "invalid_type",
  "invalid_format",
  "invalid_choice",
  "too_small",
  "too_large",
  "unknown_field",
  "invalid",
] as const;

/** The kind of an issue, which is the same whichever schema library found it. `invalid` is for all other kinds. */
export type IssueCode =
  | "missing"
  | "invalid_type"
  | "invalid_format"
  | "invalid_choice"
  | "too_small"
  | "too_large"
  | "unknown_field"
  | "invalid";

/** One thing that is wrong with a request's params or body. */
export interface ParamIssue {
  /** The name on the wire. Inside a body or a list, it is a path such as `guests[0].email`. */
  readonly name: string;
  /** Where the value was expected. */
  readonly in: "path" | "query" | "header" | "form" | "body";
  /** What would be right. */
  readonly message: string;
  /** The kind of fault. For a schema built with `t`, only a strict app gives it. */
  readonly code?: IssueCode;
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

/** Gives a code to each issue that no schema found, such as JSON that does not parse. */
export function addCodes(error: unknown): void {
  if (!(error instanceof InvalidParamError || error instanceof MissingParamError)) return;
  const code = error instanceof MissingParamError ? "missing" : "invalid";
  Object.assign(error, { issues: error.issues.map((issue) => ({ ...issue, code: issue.code ?? code })) });
}

function summarise(issues: readonly ParamIssue[]): string {
  const shown = issues.slice(0, 5).map(sentenceFor);
  return [...shown, ...issues.length > shown.length ? [`And ${issues.length - shown.length} more`] : []].join(". ");
}

/** Such as `Missing "building" in the query: expected a string`. */
function sentenceFor({ name, in: place, message, code }: ParamIssue): string {
  const quoted = JSON.stringify(name);
  const field = place === "header" ? `header ${quoted}` : `${quoted} in the ${place}`;
  const subject = place === "body" && name === "body" ? "body" : field;
  if (message.startsWith(MISSING)) return `Missing ${subject}: ${message.slice(MISSING.length)}`;
  return `${code === "missing" ? "Missing" : "Invalid"} ${subject}: ${
    message.replace(/^(Expected|Cannot)\b/, (word) => word.toLowerCase())
  }`;
}

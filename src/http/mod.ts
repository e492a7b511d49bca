// Web helpers. They take a `Request`, `Headers` or a value, and know of no app.

export { limitedBody, readBytes, readText, refuseCompressed, tooLarge } from "./body.ts";
export {
  BUILT_IN_CODECS,
  type Codecs,
  essenceOf,
  EVENT_STREAM,
  fitsRange,
  JSON_TYPE,
  MULTIPART,
  OCTET_STREAM,
  type ParserEntry,
  parserFor,
  PROBLEM_TYPE,
  type ResponderEntry,
  type ResponderFunction,
  suffixTypeOf,
  URL_ENCODED,
  withCharset,
  withParser,
  withResponder,
} from "./codecs.ts";
export { checkPreconditions, entityTag, isFresh, type Validators } from "./conditional.ts";
export { type CookieOptions, parseCookies, parseSetCookie } from "./cookies.ts";
export { HttpError, titleOf } from "./errors.ts";
export { decodeSegment, Fields, JsonPart, splitList } from "./fields.ts";
export { attachment, baseName } from "./file-name.ts";
export { hasForm, readForm } from "./form.ts";
export {
  checkDepth,
  exactInteger,
  isBytes,
  parseIfJson,
  parseJson,
  plainToJson,
  toExactJson,
  toJson,
  withRoundedIntegers,
} from "./json.ts";
export { fileNameIn } from "./multipart.ts";
export { isWrite } from "./methods.ts";
export { pickEncoding, pickMediaType } from "./negotiate.ts";
export { isOwnOrigin, OriginList } from "./origin.ts";
export {
  addCodes,
  InvalidParamError,
  ISSUE_CODES,
  type IssueCode,
  malformedBody,
  MISSING,
  MissingParamError,
  type ParamIssue,
} from "./param-errors.ts";
export { type Forwarding, type ProxyTrust, proxyTrust, resolveForwarding } from "./proxy.ts";
export { wantedRange } from "./range.ts";
export { Responders } from "./responders.ts";
export {
  markPersonal,
  mergeHeaders,
  PendingResponse,
  type ResponseCookies,
  type ResponseSettings,
  vary,
} from "./response-settings.ts";
export { discardBody, editable, Redirect, redirect, Reply, reply } from "./results.ts";
export { Sealer } from "./seal.ts";
export { OpenSession, type Session, SessionCookie, type SessionOptions } from "./session.ts";
export type { ServerSocket, ServerSocketEvents } from "./socket.ts";
export { EventStream, type ServerEvent, sse } from "./sse.ts";
export { mayStream, ON_DEMAND, sourceOf, timeSlices, toBytes } from "./streams.ts";
export { checkYamlSize, toYaml, yamlParser, yamlResponder } from "./yaml-codec.ts";
export { type HeaderSink, PlainHeaders } from "./plain-headers.ts";
export { isJsonType } from "./codecs.ts";

import {
  checkDepth,
  decodeSegment,
  Fields,
  hasForm,
  InvalidParamError,
  isWrite,
  limitedBody,
  MissingParamError,
  type ParamIssue,
  parseIfJson,
  readForm,
  splitList,
  tooLarge,
  withRoundedIntegers,
} from "../http/mod.ts";
import { ifInvalid, Invalid, Pending, type Raw, type Schema, schemaOf, TextReader } from "../schema/mod.ts";
import { andThen, type MaybePromise } from "../util/mod.ts";
import { type BodyReader, refuseUnlessEmpty } from "./body.ts";
import type { Context } from "./context.ts";
import { acceptedTypes, isOneOf } from "./media-types.ts";
import { fieldNames, isSameInput } from "./params.ts";
import { paramText } from "./path-for.ts";
import type { Limits, Settings } from "./settings.ts";
import type { ActionInfo, ParamInfo } from "./table.ts";

/** What a method receives. */
export type Arguments = Record<string, unknown>;

/** A value that came as JSON, and so has a type already. */
export class Json {
  constructor(readonly value: unknown) {}
}

/** A value as it was sent: text or a file, the items of a list, or JSON. */
export type RawValue = Raw | readonly Raw[] | Json;

/** Where the values of one request come from. Conversion, defaults, limits and errors all come after this. */
export interface InputSource {
  /** The value of one input. `asList` asks for text to be split into items. */
  find(input: ParamInfo, asList: boolean, form: Fields | undefined): RawValue | undefined;
  /** The query or the form, if the input is to be read from one of them. */
  fieldsWith(input: ParamInfo, form: Fields | undefined): Fields | undefined;
  /** The body, if it is at hand and need not be read from the `Request`. */
  readonly bodyText?: string | undefined;
  /** The size of an upload that came some other way than in the body. */
  readonly uploadBytes?: number;
}

/** The values of an HTTP request: in a header, or else in the path, the query and the form, in that order. */
export class RequestSource implements InputSource {
  constructor(private readonly context: Context) {}

  find({ name, in: place }: ParamInfo, asList: boolean, form: Fields | undefined): RawValue | undefined {
    const { context } = this;
    if (place === "header") {
      const text = context.header(name.toLowerCase()) ?? undefined;
      return asList ? splitList(name, text)?.map((item) => item.trim()) : text;
    }
    const captured = place === "path" ? context.capture(name) : undefined;
    if (captured !== undefined) {
      return asList
        ? splitList(name, captured).map((item) => decodeSegment(name, item))
        : decodeSegment(name, captured);
    }
    return asList ? context.query.list(name) ?? form?.list(name) : context.query.first(name) ?? form?.first(name);
  }

  fieldsWith({ name, in: place }: ParamInfo, form: Fields | undefined): Fields | undefined {
    if (place === "header" || (place === "path" && this.context.capture(name) !== undefined)) return undefined;
    const { query } = this.context;
    return !form || query.names.includes(name) || query.hasNested(name) ? query : form;
  }
}

/** Reads the body, and the arguments of the methods that may see it: the action and its around and after filters. */
export class ActionReader {
  readonly #body: BodyReader | undefined;
  /** The params that form data could supply. */
  readonly #formParams: readonly ParamInfo[];
  readonly #takesFiles: boolean;
  readonly #bodyInput: Input;
  /** For a route without a `body`, the media types that a request may have. */
  readonly #accepted: readonly string[] | undefined;

  constructor(
    private readonly action: ActionInfo,
    private readonly methods: readonly ParamsReader[],
    body: BodyReader | undefined,
    private readonly limits: Limits,
  ) {
    const params = methods.flatMap(({ params }) => params);
    this.#body = body;
    const sendsCodes = methods[0].strict || Boolean(action.body && schemaOf(action.body).adapter.sendsCodes);
    this.#bodyInput = { key: "body", name: "body", in: "body", sendsCodes };
    this.#formParams = isWrite(action.verb) ? params.filter((param) => param.in !== "header") : [];
    this.#takesFiles = params.some((param) => param.in === "form");
    this.#accepted = body ? undefined : acceptedTypes(action, methods[0].strict);
  }

  /** Hands `use` the arguments of each method. All are checked first, so no 400 comes after the action has run. */
  read<Result>(
    context: Context,
    source: InputSource,
    use: (args: Arguments[]) => MaybePromise<Result>,
  ): MaybePromise<Result> {
    const { maxBodyBytes } = this.action;
    const uploadLimit = maxBodyBytes ?? this.limits.multipartBytes;
    if (this.#takesFiles && (source.uploadBytes ?? 0) > uploadLimit) throw tooLarge(uploadLimit, "multipartBytes");
    if (this.#body) {
      return this.#body.parse(context, source.bodyText, (content) => andThen(this.#check(source, content), use));
    }

    const lacks = (param: ParamInfo) => source.find(param, false, undefined) === undefined;
    const readsForm = this.#formParams.length > 0 && hasForm(context) && this.#formParams.some(lacks);
    // An action that declares no kind of body may read any itself.
    const accepted = !context.call && (readsForm || this.#accepted?.length) && this.#accepted;
    if (accepted && !isOneOf(accepted, context.header("content-type"))) refuseUnlessEmpty(context, accepted);
    else if (readsForm) {
      return readForm(context, this.limits, maxBodyBytes).then((form) => andThen(this.#check(source, form), use));
    }
    // Any other body is left to the action, within the route's own limit.
    if (maxBodyBytes !== undefined && context.request.body && !context.request.bodyUsed) {
      const { url, method, headers } = context.request;
      context.request = new Request(url, { method, headers, body: limitedBody(context, maxBodyBytes) });
    }
    return andThen(this.#check(source, undefined), use);
  }

  #check(source: InputSource, content: unknown): MaybePromise<Arguments[]> {
    const form = content instanceof Fields ? content : undefined;
    const issues = new Issues();
    const all = [this.methods[0].collect(source, form, issues)];
    const body = this.#body?.decode(content);
    if (this.#body) issues.take(body, all[0], this.#bodyInput);
    for (let at = 1; at < this.methods.length; at++) all.push(this.methods[at].collect(source, form, issues));
    return issues.conclude(all);
  }
}

/** Reads the params of one method. */
export class ParamsReader {
  readonly strict: boolean;
  readonly #readers: readonly ParamReader[];

  constructor(readonly params: readonly ParamInfo[], action: ActionInfo, { limits, strict }: Settings) {
    this.strict = strict;
    this.#readers = params.map((param) => new ParamReader(param, action, limits.jsonDepth, strict));
  }

  /** For a method that runs without the body: a before filter or an error handler. */
  read(source: InputSource): MaybePromise<Arguments> {
    const issues = new Issues();
    return issues.conclude(this.collect(source, undefined, issues));
  }

  collect(source: InputSource, form: Fields | undefined, issues: Issues): Arguments {
    const args: Arguments = {};
    for (const reader of this.#readers) issues.take(reader.read(source, form), args, reader.input);
    return args;
  }
}

/** Converts and checks one param, whichever source it comes from. */
class ParamReader {
  readonly input: Input;
  /** The input that callers are told of. Two methods may read one input, each with its own schema. */
  readonly #input: ParamInfo;
  readonly #schema: Schema;
  readonly #text: TextReader;
  readonly #takesBigInt: boolean;
  readonly #fieldNames: readonly string[];

  constructor(readonly param: ParamInfo, action: ActionInfo, private readonly jsonDepth: number, strict: boolean) {
    this.#input = action.inputs.find((input) => isSameInput(input, param))!;
    this.#schema = schemaOf(param.schema, strict);
    const sendsCodes = strict || this.#schema.adapter.sendsCodes === true;
    this.input = { key: param.key, name: param.name, in: param.in, sendsCodes, shadows: param.key in Object.prototype };
    this.#text = new TextReader(this.#schema, jsonDepth, param.options, param.required);
    this.#fieldNames = fieldNames(action);
    this.#takesBigInt = this.#schema.adapter.has("bigint");
  }

  /** Gives the value, `undefined` for an absent optional one, `Invalid` or `Pending`. */
  read(source: InputSource, form: Fields | undefined): unknown {
    const fields = (form || this.#text.spansFields) && source.fieldsWith(this.#input, form);
    const json = fields ? this.#text.convertFields(fields, this.#input.name, this.#fieldNames) : undefined;
    if (json !== undefined) return this.#schema.decode(json);
    const asList = this.#text.convertList !== undefined;
    const raw = source.find(this.#input, asList, form);
    if (raw instanceof Json) return this.#readJson(raw.value);
    return asList ? this.#text.readList(raw as Raw[] | undefined) : this.#text.read(raw as Raw | undefined);
  }

  /** A value that fits is taken as it is. Text that does not is read as it would be in a URL. */
  #readJson(given: unknown): unknown {
    const { param } = this;
    if (this.#text.takesAnyText && typeof given === "string") return given;
    if (given === null && !this.#schema.adapter.nullable) return this.#schema.absent(param.required);
    try {
      // In a URL, each item of a list has the whole depth to itself.
      checkDepth(given, this.jsonDepth, this.#text.convertList ? 0 : 1);
    } catch (error) {
      return Invalid.because(`Cannot read it: ${(error as Error).message}`);
    }
    const value = this.#takesBigInt ? given : withRoundedIntegers(given);
    if (value !== null && param.options.convert) return this.#readAsText(value);
    return ifInvalid(this.#schema.decode(value), (refusal) => {
      // Models send an id such as "1042" as a number. A fraction or a longer number may have lost digits on its way.
      const asText = (item: unknown) => Number.isSafeInteger(item) ? String(item) : item;
      const second = [value].flat().some(Number.isSafeInteger)
        ? this.#schema.decode(Array.isArray(value) ? value.map(asText) : asText(value))
        : refusal;
      const mayBeText = typeof value === "string" || param.schema !== this.#input.schema;
      return ifInvalid(second, () => mayBeText ? this.#readAsText(value) : refusal);
    });
  }

  #readAsText(value: unknown): unknown {
    const text = paramText(this.#input, value);
    if (!this.#text.convertList) return this.#text.read(text);
    const parsed = text.startsWith("[") ? parseIfJson(text, this.jsonDepth + 1, false) : undefined;
    if (Array.isArray(parsed)) return this.#schema.decode(parsed);
    // An object in JSON has commas of its own.
    const items = text.startsWith("{") ? [text] : splitList(this.param.name, text);
    return this.#text.readList(this.param.in === "header" ? items.map((item) => item.trim()) : items);
  }
}

/** A param or the body: where a method receives it, and how its issues name it. */
interface Input extends Pick<ParamIssue, "name" | "in"> {
  readonly key: string;
  readonly sendsCodes: boolean;
  /** True for a key such as `constructor`, which must not be found on the prototype when the param is absent. */
  readonly shadows?: boolean;
}

/** Gathers the faults of one request, so that the caller hears of them all at once. */
export class Issues {
  #issues: ParamIssue[] | undefined;
  #allMissing = true;
  #pending: [Promise<unknown>, Arguments, Input][] | undefined;

  /** Puts what was read among the arguments, or else notes its faults. */
  take(value: unknown, args: Arguments, input: Input): void {
    if (value instanceof Invalid) this.add(input.name, input.in, value, input.sendsCodes);
    else if (value instanceof Pending) (this.#pending ??= []).push([value.promise, args, input]);
    else if (value !== undefined || input.shadows) args[input.key] = value;
  }

  /** Gives `result` once every value has been read, or throws for the faults. */
  conclude<Result>(result: Result): MaybePromise<Result> {
    const pending = this.#pending;
    if (!pending) {
      this.throwIfAny();
      return result;
    }
    this.#pending = undefined;
    return Promise.all(pending.map(([promise]) => promise)).then((values) => {
      pending.forEach(([, args, input], at) => this.take(values[at], args, input));
      return this.conclude(result);
    });
  }

  add(name: string, place: ParamIssue["in"], { faults }: Invalid, sendsCodes: boolean): void {
    for (const { path, message, missing, code } of faults) {
      const field = place === "body" && path[0] === "." ? path.slice(1) : name + path;
      (this.#issues ??= []).push({ name: field, in: place, message, ...sendsCodes && { code } });
      this.#allMissing &&= missing;
    }
  }

  throwIfAny(): void {
    if (this.#issues) {
      throw this.#allMissing ? new MissingParamError(this.#issues) : new InvalidParamError(this.#issues);
    }
  }
}

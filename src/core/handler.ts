import {
  addCodes,
  discardBody,
  editable,
  HttpError,
  markPersonal,
  mergeHeaders,
  type ServerSocket,
  vary,
} from "../http/mod.ts";
import { andThen, isThenable, type MaybePromise } from "../util/mod.ts";
import { BodyReader } from "./body.ts";
import type { Call } from "./call.ts";
import type { Context } from "./context.ts";
import { refusalOf, runAround, type Step } from "./filters.ts";
import { guardsFor } from "./guards.ts";
import { ActionReader, type Arguments, type InputSource, ParamsReader } from "./input.ts";
import { type ErrorWatch, watchErrors } from "./listed-errors.ts";
import type { Operation } from "./operation.ts";
import type { Guard, HandOff, Requirement } from "./policy.ts";
import { problemFor } from "./problem.ts";
import { relayedOf } from "./relayed.ts";
import { type AnyResponse, editableAnswer, endingOnShutdown, headersOf, Renderer, TextResponse } from "./response.ts";
import { planResultCheck, type ResultCheck } from "./result-check.ts";
import type { Settings } from "./settings.ts";
import type { ResultFilter } from "./strict-results.ts";
import type { FilterInfo } from "./table.ts";
import { Deadline } from "./timeout.ts";

interface Rescue extends Step {
  readonly name: string;
  readonly status: number;
  readonly filter: ResultFilter | undefined;
}

/**
 * Runs one operation: guards, before filters, params and body, around filters, the action, after filters, rendering.
 * All that is the same for every request is worked out once, here in the constructor.
 */
export class OperationHandler {
  readonly #operation: Operation;
  readonly #guards: readonly Guard[];
  readonly #handOff: HandOff | undefined;
  readonly #before: readonly Step[];
  readonly #around: readonly Step[];
  readonly #after: readonly Step[];
  readonly #action: Step;
  /** By the prototype of the errors that each answers. */
  readonly #rescues: ReadonlyMap<unknown, Rescue>;
  readonly #reader: ActionReader;
  readonly #renderer: Renderer;
  readonly #timeout: number;
  /** The instances whose time is up. No further step starts for them. */
  #expired: WeakSet<object> | undefined;
  readonly #checkResult: ResultCheck | undefined;
  readonly #watchError: ErrorWatch | undefined;

  constructor(
    operation: Operation,
    settings: Settings,
    requirements: readonly Requirement[],
    resultFilters?: ReadonlyMap<string, ResultFilter>,
  ) {
    const { info, codecs, methods } = operation;
    const stepFor = ({ method, params }: Pick<FilterInfo, "method" | "params">): Step => ({
      label: `${info.controller.className}.${method}`,
      method: methods[method],
      params: new ParamsReader(params, info, settings),
    });
    const filters = (kind: FilterInfo["kind"]) => info.filters.filter((filter) => filter.kind === kind).map(stepFor);

    this.#operation = operation;
    this.#timeout = info.timeout ?? settings.timeout;
    this.#guards = guardsFor(info, settings, requirements);
    this.#handOff = requirements.find(({ handOff }) => handOff)?.handOff;
    this.#before = filters("before");
    this.#around = filters("around");
    this.#after = filters("after");
    this.#action = stepFor({ method: info.name, params: operation.delegates ? [] : info.params });
    this.#rescues = new Map(info.rescues.map((it) => {
      return [it.errorClass.prototype, {
        ...stepFor(it),
        name: it.method,
        status: it.status,
        filter: resultFilters?.get(it.method),
      }];
    }));
    const readers = [this.#action, ...this.#around, ...this.#after].map(({ params }) => params);
    const body = info.body && !operation.delegates
      ? new BodyReader(info, codecs, settings.limits, settings.strict)
      : undefined;
    this.#reader = new ActionReader(info, readers, body, settings.limits);
    this.#renderer = new Renderer(operation, settings.strict && !operation.delegates, resultFilters?.get(info.name));
    this.#checkResult = planResultCheck(info, settings);
    const isOwn = !operation.delegates && !relayedOf(info.controller);
    if (settings.strict && settings.development && info.kind !== "unrouted" && isOwn) {
      const late = this.#timeout < Infinity ? [{ status: 503, description: "" }] : [];
      this.#watchError = watchErrors(info, [...requirements.flatMap(({ refusals }) => refusals), ...late]);
    }
  }

  /** Never throws or rejects. */
  handle(context: Context, source: InputSource): MaybePromise<AnyResponse> {
    context.action = this.#operation.info;
    // Assumes that a filter answers. `#invoke` clears this when the action runs.
    if (context.call) context.call.skipped = true;
    const admitted = this.#handOff && admittedAs(context);
    if (admitted) ({ caller: context.caller, scheme: context.scheme } = admitted);
    const deadline = context.deadline = this.#timeout === Infinity || admitted
      ? undefined
      : new Deadline(this.#timeout);
    let instance: unknown;
    let response: MaybePromise<AnyResponse>;
    try {
      instance = this.#operation.instantiate(context, source);
      response = this.#runSteps(context, source, instance, admitted ? this.#guards.length : 0);
    } catch (error) {
      return this.#rescue(context, source, instance, error);
    }
    if (!(response instanceof Promise)) return finish(context, response);
    if (deadline) response = this.#inTime(context, instance, deadline, response);
    return response.then((ready) => finish(context, ready), (error) => this.#rescue(context, source, instance, error));
  }

  #inTime(context: Context, instance: unknown, deadline: Deadline, work: Promise<AnyResponse>): Promise<AnyResponse> {
    return deadline.race(work, (error) => context.report(error)).catch((error) => {
      if (deadline.reason) {
        (this.#expired ??= new WeakSet()).add(instance as object);
        // Work that is still going on has left the session half changed.
        context.openSession = undefined;
      }
      throw error;
    });
  }

  #checkInTime(instance: unknown): void {
    if (this.#expired?.has(instance as object)) throw new HttpError(503);
  }

  /** Runs the guards and then the before filters, from the one at `from`. The body is read only if all of them pass. */
  #runSteps(context: Context, source: InputSource, instance: unknown, from: number): MaybePromise<AnyResponse> {
    const guards = this.#guards;
    for (let at = from; at < guards.length + this.#before.length; at++) {
      const filter = at < guards.length ? undefined : this.#before[at - guards.length];
      const result = filter ? runBefore(filter, instance, source) : guards[at](context);
      if (result === undefined) continue;
      if (!isThenable(result)) return this.#stopWith(context, refusalOf(filter, result)!);
      return Promise.resolve(result).then((settled) => {
        this.#checkInTime(instance);
        const refusal = refusalOf(filter, settled);
        return refusal ? this.#stopWith(context, refusal) : this.#runSteps(context, source, instance, at + 1);
      });
    }
    this.#renderer.checkAccept(context);
    if (this.#handOff && !admittedAs(context)) return this.#runElsewhere(context, source, instance, this.#handOff);
    return this.#reader.read(context, source, (args) => this.#runAction(context, instance, args));
  }

  #runElsewhere(context: Context, source: InputSource, instance: unknown, handOff: HandOff): Promise<AnyResponse> {
    return handOff(context, () =>
      this.#reader.read(context, source, (args) => {
        this.#checkInTime(instance);
        context.observation?.noteArguments(args[0]);
        if (context.call) context.call.skipped = false;
      }));
  }

  /** `args` holds the arguments of the action, then those of each around filter and each after filter. */
  #runAction(context: Context, instance: unknown, args: readonly Arguments[]): MaybePromise<AnyResponse> {
    this.#checkInTime(instance);
    context.observation?.noteArguments(args[0]);
    const result = args.length === 1
      ? this.#invoke(context, instance, args[0])
      : runAround(context, instance, this.#around, this.#after, args.slice(1), () =>
        this.#invoke(context, instance, args[0]));
    if (!isThenable(result)) return this.#render(context, result);
    return Promise.resolve(result).then((settled) => this.#render(context, settled));
  }

  #render(context: Context, result: unknown): MaybePromise<AnyResponse> {
    const response = this.#renderer.result(context, result);
    const check = this.#checkResult;
    return check ? andThen(response, (ready) => check(context, ready)) : response;
  }

  /** The response of a guard or a before filter that stops the request. */
  #stopWith(context: Context, response: Response): AnyResponse {
    if (response.status >= 400) context.pendingResponse?.forgetContent(response.status);
    this.#watchError?.(context, response.status);
    return endingOnShutdown(context, response);
  }

  #invoke(context: Context, instance: unknown, args: Arguments): unknown {
    const { method } = this.#action;
    this.#checkInTime(instance);
    // Work that was handed off may have been stopped while its filters ran.
    if (this.#handOff) context.signal.throwIfAborted();
    if (context.call) context.call.skipped = false;
    if (this.#operation.info.kind !== "socket") return method.call(instance, args);
    return acceptSocket(context, (socket) => method.call(instance, args, socket));
  }

  /** Answers an error with the `@Rescue` of its nearest class, or else as a problem document. */
  #rescue(context: Context, source: InputSource, instance: unknown, error: unknown): MaybePromise<AnyResponse> {
    const unhandled = (error: unknown): AnyResponse => {
      context.pendingResponse?.forgetContent(error instanceof HttpError ? error.status : 500);
      if (error instanceof HttpError) this.#watchError?.(context, error.status);
      return problemFor(context, error);
    };
    context.error = error;
    if (context.settings.strict) addCodes(error);
    let rescue;
    for (let link = error; instance && !rescue && link instanceof Object; link = Object.getPrototypeOf(link)) {
      rescue = this.#rescues.get(link);
    }
    const answer = async ({ name, method, params, status, filter }: Rescue): Promise<AnyResponse> => {
      context.pendingResponse?.forgetContent(status);
      const result = await method.call(instance, error, await params.read(source));
      if (error instanceof HttpError && error.headers) mergeHeaders(context.response.headers, error.headers);
      const response = await this.#renderer.rescued(context, result, status, filter);
      this.#watchError?.(context, response.status, name);
      return response;
    };
    return andThen(rescue ? answer(rescue).catch(unhandled) : unhandled(error), (ready) => finish(context, ready));
  }
}

function admittedAs({ call }: Context): Call["admitted"] {
  return (call as Call | undefined)?.admitted;
}

function runBefore({ method, params }: Step, instance: unknown, source: InputSource): unknown {
  const args = params.read(source);
  return args instanceof Promise ? args.then((ready) => method.call(instance, ready)) : method.call(instance, args);
}

/** The upgrade itself comes last, once after filters and middleware have had their say on this response. */
function acceptSocket(context: Context, run: (socket: ServerSocket) => unknown): Response {
  context.inActionContext = context.adapter.asyncContext.capture();
  context.onSocket = async (socket) => {
    try {
      await run(socket);
    } catch (error) {
      context.report(error);
      socket.close(1011, "Internal error");
    }
  };
  return new Response(null, { status: 101 });
}

/** Tells the guards that asked, saves the session, and adds what the controller set. Never throws or rejects. */
function finish(context: Context, response: AnyResponse): MaybePromise<AnyResponse> {
  const { onStatus } = context;
  if (onStatus) {
    context.onStatus = undefined;
    return Promise.all(onStatus.map((listener) => Promise.try(listener, response.status)))
      .catch((error) => context.report(error)).then(() => finish(context, response));
  }
  if (!context.openSession) return withPendingHeaders(context, response);
  return context.openSession.save(context.response.cookies).then(() => response, (error) => {
    discardBody(response);
    context.response.forgetContent();
    return problemFor(context, error);
  }).then((ready) => withPendingHeaders(context, ready));
}

function withPendingHeaders(context: Context, answer: AnyResponse): AnyResponse {
  const { guardedBy } = context;
  const hasPending = context.pendingResponse !== undefined || context.readsCookies;
  if (!hasPending && !guardedBy) return answer;
  try {
    const response = !hasPending
      ? editableAnswer(context, answer)
      : answer instanceof TextResponse
      ? answer
      : editable(answer);
    if (hasPending) {
      const pending = context.response.headers;
      if (response.headers) mergeHeaders(response.headers, pending);
      else (response as TextResponse).headers = pending;
    }
    const headers = headersOf(response);
    if (guardedBy) { for (const name of guardedBy) vary(headers, name); }
    if (context.readsCookies) markPersonal(response.headers!);
    // A shared cache knows that a response to `Authorization` is personal, but not one to a key.
    if (guardedBy && context.caller && !headers.has("cache-control")) headers.set("cache-control", "private");
    return response;
  } catch (error) {
    return problemFor(context, error);
  }
}

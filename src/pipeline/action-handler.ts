import type { Controller } from "../controller/controller.ts";
import { limitedBody } from "../http/body.ts";
import type { Codecs } from "../http/codecs.ts";
import { Fields } from "../http/fields.ts";
import { hasForm, readForm } from "../http/form.ts";
import type { ServerSocket } from "../http/socket.ts";
import { BodyReader } from "../params/body-reader.ts";
import { Issues } from "../params/errors.ts";
import { type Arguments, ParamReader, readArguments, readParams } from "../params/param-reader.ts";
import type { ActionInfo, FilterInfo } from "../routing/table.ts";
import { Invalid } from "../schema/mod.ts";
import type { Settings } from "../settings.ts";
import type { Exchange } from "./exchange.ts";
import { finish } from "./finish.ts";
import { type Guard, guardsFor, isWrite } from "./guards.ts";
import { andThen, type Ending, ending, type MaybePromise, type Outcome } from "./outcome.ts";
import { adopt, Renderer } from "./renderer.ts";
import { Rescuer } from "./rescuer.ts";
import type { Responders } from "./responders.ts";
import { isThenable, type Step, verdictOf } from "./step.ts";
import { type ReadyFilter, runWrapped } from "./wrapping-filters.ts";

/**
 * The pipeline of one route, planned once: guards, before filters, params and body, around filters, the action,
 * after filters, rendering. It stays synchronous until one of them returns a promise.
 */
export class ActionHandler {
  readonly #info: ActionInfo;
  readonly #class: new (exchange: Exchange) => Controller;
  readonly #guards: readonly Guard[];
  readonly #before: readonly Step[];
  readonly #around: readonly Step[];
  readonly #after: readonly Step[];
  readonly #action: Step;
  readonly #body: BodyReader | undefined;
  /** The params that form data could supply. */
  readonly #formReaders: readonly ParamReader[];
  readonly #renderer: Renderer;
  readonly #rescuer: Rescuer;

  constructor(info: ActionInfo, codecs: Codecs, responders: Responders, settings: Settings) {
    const { controller } = info;
    const stepFor = ({ method, params }: Pick<FilterInfo, "method" | "params">): Step => ({
      label: `${controller.className}.${method}`,
      method: controller.class.prototype[method],
      readers: params.map((param) => new ParamReader(param, info, settings.limits.jsonDepth)),
    });
    const filters = (kind: FilterInfo["kind"]) => info.filters.filter((filter) => filter.kind === kind).map(stepFor);

    this.#info = info;
    this.#class = controller.class as new (exchange: Exchange) => Controller;
    this.#guards = guardsFor(info, settings);
    this.#before = filters("before");
    this.#around = filters("around");
    this.#after = filters("after");
    this.#action = stepFor({ method: info.name, params: info.params });
    this.#body = info.body && new BodyReader(info, codecs, settings.limits);
    const seeingTheBody = isWrite(info.verb) ? [this.#action, ...this.#around, ...this.#after] : [];
    this.#formReaders = seeingTheBody.flatMap(({ readers }) => readers);
    this.#renderer = new Renderer(info, responders);
    this.#rescuer = new Rescuer(info.rescues, stepFor, this.#renderer);
  }

  /** Never throws or rejects. */
  handle<Result>(exchange: Exchange, end: Ending<Result>): MaybePromise<Result> {
    exchange.action = this.#info;
    if (exchange.call) exchange.call.skipped = true;
    let controller: Controller | undefined;
    let outcome: MaybePromise<Outcome>;
    try {
      controller = new this.#class(exchange);
      outcome = this.#runGuards(exchange) ?? this.#runBefore(exchange, controller, 0);
    } catch (error) {
      return ending(exchange, this.#fail(exchange, controller, error), end);
    }
    if (!(outcome instanceof Promise)) return ending(exchange, finish(exchange, outcome), end);
    return outcome.then(
      (ready) => ending(exchange, finish(exchange, ready), end),
      (error) => ending(exchange, this.#fail(exchange, controller, error), end),
    );
  }

  #fail(exchange: Exchange, controller: Controller | undefined, error: unknown): MaybePromise<Outcome> {
    return andThen(this.#rescuer.answer(exchange, controller, error), (outcome) => finish(exchange, outcome));
  }

  #runGuards(exchange: Exchange): Response | undefined {
    for (const guard of this.#guards) {
      const refusal = guard(exchange);
      if (refusal) return refusal;
    }
    return undefined;
  }

  #runBefore(exchange: Exchange, controller: Controller, from: number): MaybePromise<Outcome> {
    for (let at = from; at < this.#before.length; at++) {
      const filter = this.#before[at];
      const result = filter.method.call(controller, readArguments(filter.readers, exchange));
      if (result === undefined) continue;
      if (!isThenable(result)) return adopt(exchange, verdictOf(filter, result)!);
      return Promise.resolve(result).then((settled) => {
        const verdict = verdictOf(filter, settled);
        return verdict ? adopt(exchange, verdict) : this.#runBefore(exchange, controller, at + 1);
      });
    }
    this.#renderer.checkAccept(exchange);
    if (this.#body) return this.#body.parse(exchange, (content) => this.#runAction(exchange, controller, content));
    return this.#readWithoutSchema(exchange)?.then((form) => this.#runAction(exchange, controller, form)) ??
      this.#runAction(exchange, controller, undefined);
  }

  /** Reads a form if a param needs it. Any other body is left to the action, within the route's own limit. */
  #readWithoutSchema(exchange: Exchange): Promise<Fields> | undefined {
    const { maxBodyBytes } = this.#info;
    const readers = this.#formReaders;
    if (readers.length > 0 && hasForm(exchange) && readers.some((reader) => reader.needsForm(exchange))) {
      return readForm(exchange, maxBodyBytes);
    }
    if (maxBodyBytes !== undefined && exchange.request.body && !exchange.request.bodyUsed) {
      const { url, method, headers } = exchange.request;
      exchange.request = new Request(url, { method, headers, body: limitedBody(exchange, maxBodyBytes) });
    }
    return undefined;
  }

  #runAction(exchange: Exchange, controller: Controller, content: unknown): MaybePromise<Outcome> {
    const form = content instanceof Fields ? content : undefined;
    const args: Arguments = {};
    let issues = readParams(this.#action.readers, args, exchange, form);
    if (this.#body) {
      const body = this.#body.decode(content);
      if (body instanceof Invalid) (issues ??= new Issues()).add("body", "body", body);
      else if (body !== undefined) args.body = body;
    }

    let result: unknown;
    if (this.#around.length > 0 || this.#after.length > 0) {
      result = this.#runWrapped(exchange, controller, args, form, issues);
    } else if (issues) throw issues.toError();
    else result = this.#invoke(exchange, controller, args);

    if (!isThenable(result)) return this.#renderer.result(exchange, result);
    return Promise.resolve(result).then((settled) => this.#renderer.result(exchange, settled));
  }

  #runWrapped(exchange: Exchange, controller: Controller, args: Arguments, form?: Fields, issues?: Issues): unknown {
    const prepare = (step: Step): ReadyFilter => {
      const args = {};
      issues = readParams(step.readers, args, exchange, form, issues);
      return { step, args };
    };
    const around = this.#around.map(prepare);
    const after = this.#after.map(prepare);
    if (issues) throw issues.toError();
    return runWrapped(exchange, controller, around, () => this.#invoke(exchange, controller, args), after);
  }

  #invoke(exchange: Exchange, controller: Controller, args: Arguments): unknown {
    const { method } = this.#action;
    if (exchange.call) exchange.call.skipped = false;
    if (this.#info.kind !== "socket") return method.call(controller, args);
    return admitSocket(exchange, (socket) => method.call(controller, args, socket));
  }
}

/** The upgrade itself comes last, once after filters and middleware have had their say on this response. */
function admitSocket(exchange: Exchange, run: (socket: ServerSocket) => unknown): Response {
  exchange.inActionContext = exchange.host.asyncContext.capture();
  exchange.onSocket = async (socket) => {
    try {
      await run(socket);
    } catch (error) {
      exchange.report(error);
      socket.close(1011, "Internal error");
    }
  };
  return new Response(null, { status: 101 });
}

import { type App, delayShutdown, pipelineOf, type Settings } from "../core/mod.ts";
import { discardBody } from "../http/mod.ts";
import { checkOptions, is, logError, type Rules } from "../util/mod.ts";

/** What a {@linkcode HealthCheck} is given. */
export interface HealthCheckContext<Services = unknown> {
  /** What `createApp` was given as `services`. */
  readonly services: Services;
  /** Fires when the check's time is up. */
  readonly signal: AbortSignal;
}

/** Tests something that the app needs. It fails by throwing, or by giving `false` or a `Response` that is not ok. */
export type HealthCheck<Services = unknown> = (context: HealthCheckContext<Services>) => unknown;

/** The options of {@linkcode mountHealth}. */
export interface HealthOptions<Services = unknown> {
  /** What must work for the app to be ready, by name. The names are public. */
  readonly checks?: Readonly<Record<string, HealthCheck<Services>>>;
  /** The prefix of `/live` and `/ready`. The default is `/health`. */
  readonly path?: string;
  /** The milliseconds that a check may take. The default is 800, within the second that Kubernetes waits. */
  readonly timeout?: number;
  /**
   * The milliseconds for which a closing server is not ready, but still serves. The default is 5,000, or none in a
   * single process that has never been asked whether it is ready.
   */
  readonly shutdownDelay?: number;
}

const RULES: Rules<HealthOptions> = {
  checks: is.object,
  path: is.text,
  // A timer with a longer delay fires at once.
  timeout: is.wholeNumber(1, 2 ** 31 - 1),
  shutdownDelay: is.wholeNumber(0, 2 ** 31 - 1),
};
const USUAL_DELAY = 5000;

/** Adds `/health/live`, which says that the process answers, and `/health/ready`, which says to send it requests. */
export function mountHealth<Services = unknown>(app: App, options: HealthOptions<Services> = {}): void {
  checkOptions("mountHealth", options, RULES);
  const { checks = {}, path = "/health", timeout = 800, shutdownDelay } = options;
  const pipeline = pipelineOf(app);
  const probes = Object.entries(checks).map(([name, check]) => {
    if (typeof check === "function") return new Probe(name, check as HealthCheck, timeout, pipeline.settings);
    throw new TypeError(`Cannot use the check "${name}" of mountHealth: give a function, which runs for each probe`);
  });
  const base = path.replace(/\/$/, "");
  let wasAsked = false;

  pipeline.mount("GET", `${base}/live`, () => answer(200, { status: "live" }));
  pipeline.mount("GET", `${base}/ready`, async ({ adapter }) => {
    wasAsked = true;
    const passed = adapter.closing ? [] : await Promise.all(probes.map((probe) => probe.run()));
    if (adapter.closing) return answer(503, { status: "closing" });
    const checks = Object.fromEntries(probes.map(({ name }, at) => [name, passed[at] ? "ok" : "failed"]));
    const isReady = passed.every(Boolean);
    return answer(isReady ? 200 : 503, { status: isReady ? "ready" : "unavailable", checks });
  });
  // With no balancer to wait for, as in development and in tests, the server closes at once.
  delayShutdown(pipeline, (isWorker) => shutdownDelay ?? (wasAsked || isWorker ? USUAL_DELAY : 0));
}

function answer(status: number, body: object): Response {
  return Response.json(body, { status, headers: { "cache-control": "no-store" } });
}

/** Runs one check. Why it failed goes to the log alone, once for each outage, since anyone can ask. */
class Probe {
  #running: Promise<boolean> | undefined;
  #isFailing = false;

  constructor(
    readonly name: string,
    private readonly check: HealthCheck,
    private readonly timeout: number,
    private readonly settings: Settings,
  ) {}

  /** Requests that overlap share a run, so that a flood of them does not reach the database. */
  run(): Promise<boolean> {
    return this.#running ??= this.#attempt().then(() => this.#isFailing = false, (error) => {
      if (!this.#isFailing) logError(this.settings.logger, `The health check "${this.name}" failed`, error);
      return this.#isFailing = true;
    }).then((failed) => !failed).finally(() => this.#running = undefined);
  }

  async #attempt(): Promise<void> {
    const abort = new AbortController();
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => {
      const reason = new DOMException(`It took longer than ${this.timeout} ms`, "TimeoutError");
      late.reject(reason);
      abort.abort(reason);
    }, this.timeout);
    const running = Promise.try(this.check, { services: this.settings.services, signal: abort.signal });
    const result = await Promise.race([running, late.promise]).finally(() => clearTimeout(timer));
    if (result === false) throw new Error("It gave false");
    if (!(result instanceof Response)) return;
    discardBody(result);
    if (!result.ok) throw new Error(`It gave a response with status ${result.status}`);
  }
}

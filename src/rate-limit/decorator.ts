import { annotate, checkCalled, ownDeclarations } from "../controller/mod.ts";
import { type ActionInfo, type Guard, POLICY, type Policy, type Requirement, type Settings } from "../core/mod.ts";
import { HttpError } from "../http/mod.ts";
import { checkOptions } from "../util/mod.ts";
import { Attempts, type EndAttempt } from "./attempts.ts";
import { Budget } from "./budget.ts";
import { checkFailuresBy, RATE_LIMIT_RULES, type RateLimitOptions } from "./options.ts";

/** A decorator for a controller or one of its actions. */
export type RateLimitDecorator = (
  target: unknown,
  context: ClassDecoratorContext | ClassMethodDecoratorContext,
) => void;

/**
 * Answers 429 to a client that is over the limit, before any filter runs and before the body is read. Each place where
 * it is written is one budget, which all the routes under it spend, over HTTP and as tools.
 */
export function RateLimit(options: RateLimitOptions): RateLimitDecorator {
  checkCalled("RateLimit", arguments);
  checkOptions("@RateLimit", options, RATE_LIMIT_RULES);
  if (options.count === "failures") checkFailuresBy(options);
  return (_target, context) => {
    // One for each app, however many controllers inherit it and however often they are served.
    const requirements = new WeakMap<Settings, Requirement[]>();
    const policy: Policy = (action, settings) => {
      if (!requirements.has(settings)) {
        requirements.set(settings, [requirementOf(placeOf(policy, action), options, settings)]);
      }
      return requirements.get(settings)!;
    };
    annotate(context, POLICY, policy);
  };
}

function requirementOf(place: string, options: RateLimitOptions, settings: Settings): Requirement {
  if (options.count === "failures") {
    const budget = new Budget(`${place}:failures`, options, "failed attempts", settings);
    return { stage: "anonymous", guard: failureGuard(new Attempts(budget)), refusals: budget.refusals };
  }
  const budget = new Budget(place, options, "requests", settings);
  // An address is known before a credential is checked, so those checks are limited too.
  const stage = options.by === "address" ? "anonymous" : "identified";
  return { stage, guard: (context) => budget.spend(context), refusals: budget.refusals };
}

function failureGuard(attempts: Attempts): Guard {
  return async (context) => {
    let end: EndAttempt | undefined = undefined;
    let isAnswered = false;
    (context.onStatus ??= []).push((status) => {
      isAnswered = true;
      // A `@Rescue` may have turned the 401 into something else, such as a redirect to the form.
      return end?.(status === 401 || context.error instanceof HttpError && context.error.status === 401);
    });
    end = await attempts.start(context);
    // The route's time ran out while it waited.
    if (isAnswered) await end(false);
  };
}

/** Where a policy was written, such as `Sessions.create`. That is the same on every instance of a build. */
function placeOf(policy: Policy, { controller }: ActionInfo): string {
  for (let link = controller.class; link; link = Object.getPrototypeOf(link)) {
    const declaration = ownDeclarations(link).find((it) => it.type === "annotation" && it.annotation.value === policy);
    if (declaration) return [link.name, declaration.method].filter(Boolean).join(".");
  }
  return controller.className;
}

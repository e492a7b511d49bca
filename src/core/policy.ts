import type { MaybePromise } from "../util/mod.ts";
import type { Context } from "./context.ts";
import type { AnyResponse } from "./response.ts";
import type { Settings } from "./settings.ts";
import type { ActionInfo } from "./table.ts";

/** A check of who may call an operation, before any filter. Like a filter, it throws or gives a response to refuse. */
export type Guard = (context: Context) => MaybePromise<Response | undefined>;

/**
 * Answers in place of an action, once the guards and the before filters have passed, by having it run somewhere else.
 * `validate` reads the params and the body, and throws if they are wrong.
 */
export type HandOff = (context: Context, validate: () => MaybePromise<void>) => Promise<AnyResponse>;

/** An error that a guard can answer with, for the documents to list. */
export interface Refusal {
  readonly status: number;
  readonly description: string;
  /** The headers that come with it, by name. */
  readonly headers?: Readonly<Record<string, { readonly description: string; readonly type: "string" | "integer" }>>;
}

/** What a policy enforces on one action, and what is published about that. */
export interface Requirement {
  /** `authentication` finds the caller, and the other stages run on either side of it. */
  readonly stage: typeof STAGES[number];
  readonly guard?: Guard;
  readonly handOff?: HandOff;
  readonly refusals: readonly Refusal[];
}

/** Gives an action's requirements. `createApp` calls it once for each action under it, so it throws for a mistake. */
export type Policy = (action: ActionInfo, settings: Settings) => readonly Requirement[];

/** The key of an annotation whose value is a `Policy`. That is how a decorator of another entry adds a guard. */
export const POLICY: symbol = Symbol.for("oribi.policy");

const STAGES = ["anonymous", "authentication", "identified", "authorization"] as const;

/** The requirements of an action and of its controller, in running order. A policy that is given twice counts once. */
export function requirementsOf(action: ActionInfo, settings: Settings): Requirement[] {
  const annotations = [...action.controller.annotations, ...action.annotations].filter(({ key }) => key === POLICY);
  return [...new Set(annotations.map(({ value }) => value as Policy))].flatMap((policy) => policy(action, settings))
    .sort((one, other) => STAGES.indexOf(one.stage) - STAGES.indexOf(other.stage));
}

/** The key of an annotation that says whether an action may run twice for one request, whatever its verb suggests. */
export const REPEATABLE: symbol = Symbol.for("oribi.repeatable");

export function isRepeatable({ annotations, controller, verb }: ActionInfo): boolean {
  const said = [...controller.annotations, ...annotations].findLast(({ key }) => key === REPEATABLE);
  return said ? said.value === true : verb !== "POST" && verb !== "PATCH";
}

// The errors of one route. The OpenAPI document lists these, and a strict app in development warns of any other.
import { HttpError, InvalidParamError, MissingParamError } from "../http/mod.ts";
import type { Context } from "./context.ts";
import type { Refusal } from "./policy.ts";
import type { ActionInfo, ErrorClass, RescueInfo } from "./table.ts";

/** An error that an operation can meet, as it is sent if no `@Rescue` takes it. */
export interface ListedError extends Omit<Refusal, "description"> {
  readonly thrown: ErrorClass;
  readonly description?: string;
}

/** The errors that Oribi raises for an action, those of its guards, and the `HttpError`s that its `errors` names. */
export function listedErrors(action: ActionInfo, refusals: readonly Refusal[], strict: boolean): ListedError[] {
  const { accepts, body, errors = [], inputs, kind, segments } = action;
  const readsBody = body !== undefined || inputs.some((input) => input.in === "form");
  const alwaysSent = segments.filter(({ kind }) => kind === "param").map(({ name }) => name);
  const mayLack = inputs.some((input) => input.required && !(input.in === "path" && alwaysSent.includes(input.name)));
  const checksType = body !== undefined || accepts !== undefined || strict && readsBody;
  const builtIn: [applies: boolean, ErrorClass, number, string][] = [
    [readsBody || inputs.length > 0, InvalidParamError, 400, "A param or the body is not valid"],
    [readsBody, HttpError, 413, "The body is too large"],
    [checksType, HttpError, 415, "The body's media type is not one of those listed"],
    [body !== undefined || mayLack, MissingParamError, 422, "A required param or field is absent"],
    [kind === "socket", HttpError, 426, "The request is not a WebSocket upgrade"],
  ];
  return [
    ...builtIn.flatMap(([applies, thrown, status, description]) => applies ? { thrown, status, description } : []),
    ...refusals.map((refusal) => ({ thrown: HttpError, ...refusal })),
    ...errors.flatMap((named): ListedError | [] => {
      if (typeof named === "number") return { thrown: HttpError, status: named };
      return rescueFor(action, named) ? [] : { thrown: named, status: statusOf(named) };
    }),
  ];
}

/** The error handlers that an action's `errors` leads to, or without that, all of them. */
export function listedRescues(action: ActionInfo): RescueInfo[] {
  const isFor = (rescue: RescueInfo, named: ErrorClass | number): boolean =>
    typeof named === "number"
      ? rescue.status === named
      : rescue === rescueFor(action, named) || rescue.errorClass.prototype instanceof named;
  return action.rescues.filter((rescue) => action.errors?.some((named) => isFor(rescue, named)) ?? true);
}

/** The handler that answers errors of a class: that of its nearest ancestor. */
export function rescueFor({ rescues }: ActionInfo, thrown: ErrorClass): RescueInfo | undefined {
  for (let link = thrown.prototype; link; link = Object.getPrototypeOf(link)) {
    const rescue = rescues.find(({ errorClass }) => errorClass.prototype === link);
    if (rescue) return rescue;
  }
}

/** Throws for an entry of `errors` that no status can be told from. */
export function checkErrors(action: ActionInfo): void {
  for (const named of action.errors ?? []) {
    if (typeof named === "function" && named.prototype) {
      if (!rescueFor(action, named)) statusOf(named);
    } else if (typeof named !== "number" || !(Number.isInteger(named) && named >= 400 && named <= 599)) {
      const remedy = "give a status from 400 to 599 or a class of errors, and look for a circular import";
      throw new TypeError(`cannot list ${JSON.stringify(named)} in "errors": ${remedy}`);
    }
  }
}

/** The status of an `HttpError` is given in its constructor, so only an instance can tell it. */
function statusOf(errorClass: ErrorClass): number {
  const refusal = `cannot list ${errorClass.name} in "errors"`;
  if (errorClass as ErrorClass !== HttpError && !(errorClass.prototype instanceof HttpError)) {
    throw new TypeError(`${refusal}: no @Rescue answers it, so add one`);
  }
  const hasIssues = [InvalidParamError, MissingParamError].some((it) => it === errorClass);
  try {
    return Reflect.construct(errorClass, hasIssues ? [[]] : []).status;
  } catch (cause) {
    throw new TypeError(`${refusal}: it cannot be made without arguments, so list its status instead`, { cause });
  }
}

/** Notes an error response. `rescuer` is the name of the method that made it, if a `@Rescue` did. */
export type ErrorWatch = (context: Context, status: number, rescuer?: string) => void;

/** Makes the function that warns, once for each kind, of an error that the action's operation does not list. */
export function watchErrors(action: ActionInfo, refusals: readonly Refusal[]): ErrorWatch {
  const listed = listedErrors(action, refusals, true);
  const rescuers = [
    ...listedRescues(action),
    ...[Error, ...listed.map(({ thrown }) => thrown)].map((it) => rescueFor(action, it)),
  ];
  const warned = new Set<string>();
  return (context, status, rescuer) => {
    const isListed = rescuer
      ? rescuers.some((rescue) => rescue?.method === rescuer)
      : listed.some((it) => it.status === status);
    // These two answer `Accept` and `Range`, which no operation lists.
    const isExempt = status === 406 || status === 416;
    const entry = rescuer ? (context.error as Error).constructor.name : String(status);
    if (status < 400 || isListed || isExempt || warned.has(entry)) return;
    warned.add(entry);
    context.settings.logger.warn(
      `${action.controller.className}.${action.name} answered ${status}, which its operation does not list: ` +
        `add ${entry} to the route's "errors"`,
    );
  };
}

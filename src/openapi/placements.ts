import { type ActionInfo, formsOf, joinPath, parsePattern, type RouteTable, type Segment } from "../core/mod.ts";
import { claimName } from "../schema/mod.ts";
import { snakeCase } from "../util/mod.ts";

/** One form of a route, as one operation of the document. */
export interface Placement {
  readonly action: ActionInfo;
  readonly operationId: string;
  /** Such as `/rooms/{id}`. */
  readonly path: string;
  /** The name that each of the form's params has in `path`, by its name in the route. */
  readonly pathNames: ReadonlyMap<string, string>;
}

interface Form {
  readonly action: ActionInfo;
  readonly segments: readonly Segment[];
  /** The first segment that this form lacks and the next longer one has. */
  readonly without: string | undefined;
}

// The order in which a method's routes claim its plain id, which is also how its tool picks a route.
const VERBS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

/** Gives each form of each route its path and a unique id. */
export function placeRoutes({ routes, plainRoutes }: RouteTable): Placement[] {
  const documented = routes.filter(({ verb }) => verb !== "OPTIONS");
  const taken = new Set<string>();
  const routeIds = idsOf(documented, taken);
  const plain = new Set(plainRoutes.map(({ verb, path }) => `${verb} ${shapeOf({ segments: parsePattern(path) })}`));
  const forms = documented.flatMap(formsOfRoute).filter((form) =>
    !lacksOnlyGlob(form) || ![form.action.verb, "*"].some((verb) => plain.has(`${verb} ${shapeOf(form)}`))
  );
  const rivals = Map.groupBy(forms, (form) => `${form.action.verb} ${shapeOf(form)}`);
  const winners = new Set([...rivals.values()].map((group) => group.toSorted((a, b) => rank(a) - rank(b))[0]));

  // OpenAPI takes paths that differ only in their params' names for the same path, so the first one names them.
  const templates = new Map<string, readonly Segment[]>();
  return forms.filter((form) => winners.has(form)).map((form) => {
    const template = templates.get(shapeOf(form)) ?? form.segments;
    templates.set(shapeOf(form), template);
    const id = routeIds.get(form.action)!;
    return {
      action: form.action,
      operationId: form.without === undefined ? id : claimName(`${id}_without_${form.without}`, taken),
      path: joinPath(template, ({ kind, name }) => kind === "literal" ? encodeURI(name) : `{${name}}`),
      pathNames: new Map(
        form.segments.flatMap(({ kind, name }, index) => kind === "literal" ? [] : [[name, template[index].name]]),
      ),
    };
  });
}

function formsOfRoute(action: ActionInfo): Form[] {
  return formsOf(action.segments).map((segments, index, forms) => ({
    action,
    segments,
    without: forms[index - 1]?.find(({ kind, name }) =>
      kind !== "literal" && !segments.some((kept) => kept.kind !== "literal" && kept.name === name)
    )?.name,
  }));
}

function shapeOf({ segments }: Pick<Form, "segments">): string {
  return joinPath(segments, ({ kind, name }) => kind === "literal" ? encodeURI(name) : "{}");
}

/** A path has one operation per verb. Of several, it is the one that an ordinary request reaches. */
function rank(form: Form): number {
  return form.segments.at(-1)?.kind === "glob" ? 2 : lacksOnlyGlob(form) ? 1 : 0;
}

/** Such a form yields to any route that spells it out. */
function lacksOnlyGlob({ action, without }: Form): boolean {
  const last = action.segments.at(-1);
  return last?.kind === "glob" && last.name === without;
}

function idsOf(routes: readonly ActionInfo[], taken: Set<string>): Map<ActionInfo, string> {
  const plainId = (action: ActionInfo): string => `${action.controller.name}_${snakeCase(action.name)}`;
  const order = (action: ActionInfo): number => action.kind === "socket" ? VERBS.length : VERBS.indexOf(action.verb);
  const methods = [...Map.groupBy(routes, (action) => `${action.controller.name} ${action.name}`).values()]
    .map((group) => group.toSorted((a, b) => order(a) - order(b)));
  const ids = new Map(methods.map(([first]) => [first, claimName(plainId(first), taken)]));
  for (const [first, ...others] of methods) {
    for (const action of others) {
      const verb = action.kind === "socket" ? "_socket" : action.verb === first.verb ? "" : `_${action.verb}`;
      ids.set(action, claimName(plainId(action) + verb.toLowerCase(), taken));
    }
  }
  return ids;
}

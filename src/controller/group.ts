import {
  type ControllerClass,
  formatPattern,
  type Middleware,
  parsePattern,
  resolveMiddleware,
  settingUp,
} from "../core/mod.ts";
import { checkOptions, is, type Rules } from "../util/mod.ts";

/** What a group adds to its controllers, beside its prefix. */
export interface GroupOptions {
  /** Goes before the names of its controllers, tools and operations: with `v1`, `rooms_index` is `v1_rooms_index`. */
  readonly name?: string;
  /** Wraps the requests and tool calls of its routes, inside the app's own middleware. `false` is left out. */
  readonly middleware?: readonly (Middleware | false)[];
}

/** Controllers under one prefix, for `controllers` or for another group. */
export interface Group<Class extends ControllerClass = ControllerClass> {
  /** Its controllers, those of inner groups included. */
  readonly members: readonly GroupMember<Class>[];
}

/** A controller, with what the groups around it add. */
export interface GroupMember<Class extends ControllerClass = ControllerClass> {
  /** The controller. */
  readonly class: Class;
  /** The groups' prefixes, joined. */
  readonly prefix: string;
  /** The groups' names, the outermost first. */
  readonly names: readonly string[];
  /** The groups' middleware, the outermost first. */
  readonly middleware: readonly Middleware[];
}

/** @internal The controllers behind an entry of `controllers`. */
export type ClassesIn<Entry> = Entry extends Group<infer Class> ? Class : Entry extends ControllerClass ? Entry : never;

const RULES: Rules<GroupOptions> = {
  name: {
    wanted: 'letters, digits, "_" and "-", as in "v1"',
    test: (name) => typeof name === "string" && /^[\w-]+$/.test(name),
  },
  middleware: is.list,
};

/** Serves controllers under a prefix: `group("/v1", [Rooms, Bookings], { name: "v1" })`. Groups nest. */
export function group<const Entries extends readonly (ControllerClass | Group)[]>(
  prefix: string,
  controllers: Entries,
  options: GroupOptions = {},
): Group<ClassesIn<Entries[number]>> {
  return settingUp(`the group "${prefix}"`, "", () => {
    checkOptions("a group", options, RULES);
    const path = formatPattern(parsePattern(prefix));
    if (!Array.isArray(controllers)) throw new TypeError("give its controllers as a list of classes");
    const middleware = resolveMiddleware(options.middleware ?? []);
    const members = membersOf(controllers).map((member) => ({
      class: member.class as ClassesIn<Entries[number]>,
      prefix: path + member.prefix,
      names: options.name === undefined ? member.names : [options.name, ...member.names],
      middleware: [...middleware, ...member.middleware],
    }));
    return { members };
  });
}

/** Flattens a list of controllers and groups. Whatever is no group is left for `createApp` to judge. */
export function membersOf(entries: readonly (ControllerClass | Group)[]): GroupMember[] {
  return Array.from(entries).flatMap((entry) =>
    typeof entry === "object" && entry !== null && Array.isArray(entry.members)
      ? entry.members
      : { class: entry as ControllerClass, prefix: "", names: [], middleware: [] }
  );
}

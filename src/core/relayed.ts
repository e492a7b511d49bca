import { freeName, type JsonSchema, mapDeep } from "../schema/mod.ts";
import type { ControllerDescription, Description } from "./description.ts";
import type { ControllerInfo } from "./table.ts";

/** What is known of a controller whose actions relay another service's answers. It has no source to describe it. */
export interface Relayed {
  readonly description: ControllerDescription;
  /** The named types of its results, which the controllers of one service share. */
  readonly types: Description["types"];
}

/** The key of the class annotation that holds a {@link Relayed}. */
export const RELAYED: symbol = Symbol.for("oribi.relayed");

export function relayedOf({ annotations }: ControllerInfo): Relayed | undefined {
  return annotations.findLast(({ key }) => key === RELAYED)?.value as Relayed | undefined;
}

/** Adds what relaying controllers say of themselves. A type whose name is taken gets another. */
export function withRelayed(description: Description, all: readonly ControllerInfo[]): Description {
  const relaying = all.filter(relayedOf);
  if (relaying.length === 0) return description;
  const [controllers, types] = [{ ...description.controllers }, { ...description.types }];
  for (const [own, members] of Map.groupBy(relaying, (controller) => relayedOf(controller)!.types)) {
    const isTaken = (name: string) => (it: string) => Object.hasOwn(types, it) || it !== name && Object.hasOwn(own, it);
    const names = new Map(Object.keys(own).map((name) => [`#/types/${name}`, freeName(name, isTaken(name))]));
    const renamed = (schema: JsonSchema): JsonSchema =>
      mapDeep(schema, (part) => part.$ref ? { ...part, $ref: `#/types/${names.get(String(part.$ref))}` } : part);
    for (const [name, schema] of Object.entries(own)) types[names.get(`#/types/${name}`)!] = renamed(schema);
    for (const controller of members) {
      const described = relayedOf(controller)!.description;
      const methods = Object.entries(described.methods).map(([name, method]) => {
        const returns = method.returns?.map((it) => it.schema ? { ...it, schema: renamed(it.schema) } : it);
        return [name, { ...method, returns }];
      });
      controllers[controller.name] = { ...described, methods: Object.fromEntries(methods) };
    }
  }
  return { ...description, controllers, types };
}

import { claimName, type JsonSchema, safeName, tagOf } from "../../schema/mod.ts";

const PREFIX = "#/types/";

/**
 * Names the inline members of each tagged union, since OpenAPI's `discriminator` can point only at named ones. In
 * `Event`, the member `{ kind: "joined" }` becomes `Event_joined`.
 */
export function withNamedVariants(types: Readonly<Record<string, JsonSchema>>): Record<string, JsonSchema> {
  const all = new Map(Object.entries(types));
  const taken = new Set(all.keys());
  for (const [name, schema] of Object.entries(types)) {
    const members = schema.anyOf as JsonSchema[] | undefined;
    const tag = members && tagOf(members, (ref) => types[ref.slice(PREFIX.length)]);
    if (!tag) continue;
    const anyOf = members.map((member, at) => {
      if (member.$ref) return member;
      const variant = claimName(safeName([name, ...tag.values[at]].join("_")), taken);
      all.set(variant, member);
      return { $ref: PREFIX + variant };
    });
    all.set(name, { ...schema, anyOf });
  }
  return Object.fromEntries(all);
}

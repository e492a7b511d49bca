import * as model from "ts-json-schema-generator";
import { type JsonSchema, mapDeep, tidyTuple } from "../../schema/mod.ts";

/** A node for ts-json-schema-generator's type model that is written as the given JSON Schema. */
export class RawSchemaType extends model.BaseType {
  readonly #id: string;
  readonly schema: () => JsonSchema;

  constructor(id: string, schema: () => JsonSchema) {
    super();
    this.#id = id;
    this.schema = schema;
  }

  override getId(): string {
    return this.#id;
  }
}

const rawSchemaFormatter: model.SubTypeFormatter = {
  supportsType: (type) => type instanceof RawSchemaType,
  getDefinition: (type) => (type as RawSchemaType).schema() as model.Definition,
  getChildren: () => [],
};

/** Makes a function that writes the generator's model as JSON Schema 2020-12. The generator itself writes draft-07. */
export function createWriter(): (type: model.BaseType) => JsonSchema {
  const formatter = model.createFormatter(model.DEFAULT_CONFIG, (chain) => chain.addTypeFormatter(rawSchemaFormatter));
  return (type) => mapDeep(formatter.getDefinition(type) as JsonSchema, tidyTuple);
}

/** A union with `null` last and `true | false` as one member. With `any` or `unknown` in it, it is just that. */
export function union(types: readonly model.BaseType[]): model.BaseType {
  const members = new model.UnionType(types).getTypes();
  const open = members.find((type) => type instanceof model.AnyType || type instanceof model.UnknownType);
  if (open) return open;
  const booleans = members.filter((type) => type instanceof model.LiteralType && typeof type.getValue() === "boolean");
  const joined = members.map((type) =>
    booleans.length === 2 && booleans.includes(type) ? new model.BooleanType() : type
  );
  const isNull = (type: model.BaseType): number => Number(type instanceof model.NullType);
  return new model.UnionType(joined.sort((one, other) => isNull(one) - isNull(other))).normalize();
}

import ts from "typescript";

const { TypeFlags } = ts;
const PRIMITIVE = TypeFlags.StringLike | TypeFlags.NumberLike | TypeFlags.BooleanLike | TypeFlags.BigIntLike;

/** The primitive or the tuple under a brand, as in `string & { brand: "id" }`. A brand is not there at run time. */
export function unbranded(type: ts.Type, checker: ts.TypeChecker): ts.Type | undefined {
  return type.isIntersection()
    ? type.types.find((part) => part.flags & PRIMITIVE || checker.isTupleType(part))
    : undefined;
}

/** True for Oribi's `Integer`. */
export function isInteger(type: ts.Type): boolean {
  return type.isIntersection() && type.types.some((part) => part.getProperty("~integer"));
}

/** True for a property that by its name, such as `__brand`, exists only for the compiler. */
export function isBrand({ name }: ts.Symbol): boolean {
  return /^(?:~|__)\w*(?:brand|flavou?r|nominal|opaque)_*$|^_\w*Brand$|^_brand$/i.test(name);
}

/** True for a property such as that of `Room & { __tag: "room" }`, which is a brand in one app and data in another. */
export function mayBeBrand({ name }: ts.Symbol, owner: ts.Type): boolean {
  return /^(?:brand|__(?:tag|type|kind)_*)$/.test(name) && owner.isIntersection() &&
    owner.types.some((part) => part.getProperties().length === 1 && part.getProperty(name));
}

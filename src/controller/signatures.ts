import type { Infer, IsOptional } from "../schema/mod.ts";

/** @internal The spec of a decorator that was given none. */
export type NoSpec = Record<never, never>;

/** @internal A spec with no option but those of `Known`, so that a misspelt one does not compile. */
export type Exactly<Spec, Known> = Spec & { readonly [Key in Exclude<keyof Spec, keyof Known>]: never };

/** @internal */
type Flatten<Type> = { -readonly [Key in keyof Type]: Type[Key] };

type OptionalKeys<Schemas> = { [Key in keyof Schemas]: IsOptional<Schemas[Key]> extends true ? Key : never }[
  keyof Schemas
];

/** @internal */
type Values<Schemas> =
  & { [Key in Exclude<keyof Schemas, OptionalKeys<Schemas>>]: Infer<Schemas[Key]> }
  & { [Key in OptionalKeys<Schemas>]?: Infer<Schemas[Key]> };

/**
 * The argument of a method with this spec.
 *
 * ```ts ignore
 * const search = { params: { building: t.String(), limit: t.Integer({ default: 20 }) } };
 * type Search = Args<typeof search>; // { building: string; limit: number }
 * ```
 */
export type Args<Spec> = Flatten<
  & (Spec extends { readonly params: infer Schemas } ? Values<Schemas> : unknown)
  & (Spec extends { readonly body: infer Body } ? Values<{ body: Body }> : unknown)
>;

type Punctuation = "." | "," | "@" | "~" | "+" | "=" | ";" | "(" | ")";

/** The name at the start of some text. */
type NameAt<Text, Name extends string = ""> = Text extends `${Punctuation | ":" | "-:" | "_:"}${string}` ? Name
  : Text extends `${infer Letter}${infer Rest}` ? NameAt<Rest, `${Name}${Letter}`>
  : Name;

/** The names of the params inside a segment. A colon starts one at the segment's start, or after punctuation. */
type InnerNames<Text> = Text extends `${infer Before}:${infer After}`
  ? (Before extends `${string}${Punctuation | "-" | "_"}` ? NameAt<After> : never) | InnerNames<After>
  : never;

type SegmentArgs<Segment extends string> = Segment extends `${"?" | "*"}:${infer Name}` ? { [Key in Name]?: string }
  : Segment extends `:${infer Name}`
    ? { [Key in Name extends `${string}${"." | ":"}${string}` ? InnerNames<`.${Segment}`> : Name]: string }
  : { [Key in InnerNames<Segment>]: string };

type PathArgs<Path> = Path extends `${infer Head}/${infer Rest}` ? SegmentArgs<Head> & PathArgs<Rest>
  : SegmentArgs<Path & string>;

/** @internal The spec's arguments, and a string for each segment that has no schema. */
export type RouteArgs<Path, Spec> = Flatten<Args<Spec> & Omit<PathArgs<Path>, keyof Args<Spec>>>;

type Undeclared<Taken, Provided> = [Taken] extends [never] ? never : string extends keyof Taken | keyof Provided ? never
: Exclude<keyof Taken, keyof Provided>;

type NameOf<Value> = Value extends string ? "a string"
  : Value extends number ? "a number"
  : Value extends boolean ? "a boolean"
  : Value extends bigint ? "a bigint"
  : Value extends undefined | null ? `${Value}`
  : Value extends Date ? "a Date"
  : Value extends Blob ? "a File"
  : Value extends readonly unknown[] ? "another kind of list"
  : "another type";

/** A sentence for each property that is given one type and taken as another. It looks three objects deep. */
type Misfits<Given, Taken, Path extends string = "", Depth extends unknown[] = []> = {
  [Key in keyof Taken & string]-?: Key extends keyof Given ? Misfit<Given[Key], Taken[Key], `${Path}${Key}`, Depth>
    : undefined extends Taken[Key] ? never
    : `The argument ${Path}${Key} is not in the schema`;
}[keyof Taken & string];

type Misfit<Given, Taken, Path extends string, Depth extends unknown[]> = Given extends Taken ? never
  : [Given, NonNullable<Taken>, Depth["length"]] extends [Record<string, unknown>, object, 0 | 1 | 2]
    ? OrElse<Misfits<Given, NonNullable<Taken>, `${Path}.`, [...Depth, 0]>, `The argument ${Path} has another type`>
  : `The argument ${Path} does not take ${NameOf<Given>}, which it can be given`;

type OrElse<Type, Otherwise> = [Type] extends [never] ? Otherwise : Type;

/**
 * @internal The method if it fits, or else a sentence, which the compiler then prints in place of both types. An
 * optional argument that nothing provides is refused too, which assignability alone would let through.
 */
export type Fitted<Method, Provided, Wanted, Taken> = [Undeclared<NonNullable<Taken>, Provided>] extends [never]
  ? [Method] extends [Wanted] ? Method
  : OrElse<Misfits<Provided, NonNullable<Taken>>, Wanted>
  : `The argument ${Undeclared<NonNullable<Taken>, Provided> & string} is not declared in the path, params or body`;

/** @internal A decorator for a method that takes no more than `Provided`, then `Rest`, and returns `Result`. */
export type MethodDecorator<Provided, Result, Rest extends unknown[] = []> = <
  Method extends (args: never, ...rest: Rest) => Result,
>(
  method: Fitted<Method, Provided, (args: Provided, ...rest: Rest) => unknown, Parameters<Method>[0]>,
  context: ClassMethodDecoratorContext,
) => void;

/** A decorator for a controller class. */
export type ControllerDecorator = (target: unknown, context: ClassDecoratorContext) => void;

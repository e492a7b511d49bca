import type { StaticDecode, TOptional, TSchema } from "../schema/mod.ts";

/** @internal The spec of a decorator that was given none. */
export type NoSpec = Record<never, never>;

/** @internal A spec with no option but those of `Known`, so that a misspelt one does not compile. */
export type Exactly<Spec, Known> = Spec & { readonly [Key in Exclude<keyof Spec, keyof Known>]: never };

/** @internal */
type Flatten<Type> = { [Key in keyof Type]: Type[Key] };

type OptionalKeys<Schemas> = { [Key in keyof Schemas]: Schemas[Key] extends TOptional<TSchema> ? Key : never }[
  keyof Schemas
];

type Decoded<Schema> = Schema extends TSchema ? StaticDecode<Schema> : never;

/** @internal */
type Values<Schemas> =
  & { [Key in Exclude<keyof Schemas, OptionalKeys<Schemas>>]: Decoded<Schemas[Key]> }
  & { [Key in OptionalKeys<Schemas>]?: Decoded<Schemas[Key]> };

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

type Undeclared<Taken, Provided> = string extends keyof Taken | keyof Provided ? never
  : Exclude<keyof Taken, keyof Provided>;

/** @internal Refuses an optional argument that nothing provides, which assignability alone would let through. */
export type TakesOnly<Method, Provided> = Method extends (args: infer Taken, ...rest: never[]) => unknown
  ? [Undeclared<NonNullable<Taken>, Provided>] extends [never] ? unknown
  : { readonly "this argument is not declared in params": Undeclared<NonNullable<Taken>, Provided> }
  : never;

/** @internal A decorator for a method that takes no more than `Provided`, then `Rest`, and returns `Result`. */
export type MethodDecorator<Provided, Result, Rest extends unknown[] = []> = <
  Method extends (args: Provided, ...rest: Rest) => Result,
>(method: Method & TakesOnly<Method, Provided>, context: ClassMethodDecoratorContext) => void;

/** A decorator for a controller class. */
export type ControllerDecorator = (target: unknown, context: ClassDecoratorContext) => void;

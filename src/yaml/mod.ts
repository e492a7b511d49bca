// The one module that names the YAML library.
import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  parse,
  Parser,
  type ScalarTag,
  type Tags,
} from "yaml";

export { stringify as stringifyYaml } from "yaml";

const MAX_ALIASES = 100;
// Not far past this the library runs out of stack. `jsonDepth` is checked on the value.
const MAX_LEVELS = 1000;
// The characters that aliases and merges may copy, beyond the body's own length.
const MAX_COPIED = 1_000_000;

/** Reads a file of the app's own, which needs no limits. */
export function parseYaml(text: string): unknown {
  return parse(withLineFeeds(text));
}

/** Reads YAML from a client to the value that the same data in JSON would give. */
export function parseYamlBody(text: string): unknown {
  const document = readDocument(withLineFeeds(text));
  expandAliases(document, text.length + MAX_COPIED);
  return document.toJS();
}

/** Throws at the first error. The library's `parseDocument` would build an `Error` for each, and for each warning. */
function readDocument(text: string): Document {
  const lines = new LineCounter();
  let failure: SyntaxError | undefined;
  const fail = (offset: number, message: string): never => {
    const { line, col } = lines.linePos(offset);
    // The library catches this at each level of nesting, and reports it again.
    throw failure ??= new SyntaxError(`${message} at line ${line}, column ${col}`);
  };
  const composer = new Composer({
    merge: true,
    customTags: (tags) => tags.map(withExactIntegers),
    // Finding repeated keys would take quadratic time, also in an `!!omap`.
    uniqueKeys: false,
    schema: "core",
    resolveKnownTags: false,
    logLevel: "error",
  });
  composer["onError"] = (
    at: number | number[] | { offset: number },
    _code: string,
    message: string,
    isWarning?: boolean,
  ) => {
    if (!isWarning) fail(typeof at === "number" ? at : Array.isArray(at) ? at[0] : at.offset, message);
  };
  function* tokens(): Generator<CST.Token> {
    let documents = 0;
    for (const token of parseTokens(text, lines)) {
      if (token.type === "error") fail(token.offset, token.message);
      if (token.type === "document" && ++documents > 1) fail(token.offset, "Source contains multiple documents");
      yield token;
    }
  }
  const [document] = composer.compose(tokens(), true, text.length);
  const [error] = document.errors;
  return error ? fail(error.pos[0], error.message) : document;
}

function* parseTokens(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_LEVELS) {
      throw new RangeError(`it is nested deeper than the limit of ${MAX_LEVELS} levels`);
    }
  }
  yield* parser.end();
}

/**
 * Puts in each alias's place the node that it names, and limits the characters that aliases and merges copy. The
 * library's own limit counts neither the size of a node nor an empty one, so it lets a few lines double without end.
 */
function expandAliases(document: Document, maxCopied: number): void {
  const anchors = new Map<string, Node>();
  // With the aliases inside it written out. A node has no length here until it has been read to its end.
  const lengths = new Map<Node, number>();
  let aliases = 0;
  let copied = 0;
  const lengthOf = ({ range }: Node, copiedBefore: number) => range![1] - range![0] + copied - copiedBefore;

  function expand(node: unknown): unknown {
    if (isAlias(node)) return resolve(node.source);
    const before = copied;
    if (isPair(node)) {
      node.key = expand(node.key);
      // The library would write it out as text, in quadratic time.
      if (isCollection(node.key)) throw new SyntaxError("it has a list or a map as a key");
      const { value } = node;
      node.value = expand(value);
      // A merge copies its keys once more. If that is an alias, it has been counted.
      const isMerge = isScalar(node.key) && node.key.source === "<<";
      if (isMerge && isCollection(value)) copied += lengthOf(value, before);
    } else if (isNode(node)) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (isCollection(node)) node.items = node.items.map(expand);
      if (node.anchor) lengths.set(node, lengthOf(node, before));
    }
    return node;
  }

  function resolve(name: string): Node {
    if (++aliases > MAX_ALIASES) throw new RangeError(`it has more aliases than the limit of ${MAX_ALIASES}`);
    const node = anchors.get(name);
    if (!node) throw new ReferenceError(`Unresolved alias (the anchor must be set before the alias): ${name}`);
    if (!lengths.has(node)) {
      throw new RangeError("it is nested deeper than the limit, as an anchor holds its own alias");
    }
    copied += lengths.get(node)!;
    return node;
  }

  document.contents = expand(document.contents) as Node;
  if (copied <= maxCopied) return;
  throw new RangeError(`Excessive alias count: aliases and merges copy more than the limit of ${maxCopied} characters`);
}

/** YAML takes a lone carriage return for a line break, and the library does not. */
function withLineFeeds(text: string): string {
  return text.replace(/\r(?!\n)/g, "\n");
}

/** An integer that a number cannot hold becomes a bigint. */
function withExactIntegers(tag: Tags[number]): Tags[number] {
  if (typeof tag === "string" || tag.tag !== "tag:yaml.org,2002:int") return tag;
  const scalar = tag as ScalarTag;
  const resolve: ScalarTag["resolve"] = (text, onError, options) => {
    const value = scalar.resolve(text, onError, options);
    const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
    return isRounded ? scalar.resolve(text, onError, { ...options, intAsBigInt: true }) : value;
  };
  return { ...scalar, resolve };
}

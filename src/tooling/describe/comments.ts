import ts from "typescript";

/** What a doc comment says. */
export interface Comment {
  readonly doc: string | undefined;
  readonly deprecated: string | undefined;
  /** The key and the text of each `@param`. */
  readonly params: readonly (readonly [string, string])[];
}

// The compiler takes every " @word" for a tag, and so would cut "Mentions @everyone in the room" short.
const TAGS_WITHIN_A_LINE = "param|deprecated|returns?|throws|see|example|default|format|pattern|asType|" +
  "minimum|maximum|exclusiveM\\w+|multipleOf|(?:min|max)(?:Length|Items)|uniqueItems";
const CODE_OR_TAG = new RegExp(
  `\`\`\`[^]*?\`\`\`|\`[^\`\\n]*\`|(^[ \\t]*@[a-zA-Z]+(?=\\s|$)|(?<=\\s)@(?:${TAGS_WITHIN_A_LINE})(?=\\s|$))`,
  "gm",
);

/** The doc comment directly above a declaration, or among its decorators. Line comments may lie between the two. */
export function commentAbove(node: ts.Node): Comment | undefined {
  const { text } = node.getSourceFile();
  // The comment on `const Rooms = class {}` is above the statement.
  const start = ts.isVariableDeclaration(node.parent) ? node.parent.parent.parent : node;
  const decorators = ts.canHaveDecorators(node) ? ts.getDecorators(node) ?? [] : [];
  for (const position of [start.pos, ...decorators.map(({ end }) => end)]) {
    // In `{ /** The id. */ id: number }` a comment shares its line with what comes before it.
    const sameLine = ts.getTrailingCommentRanges(text, position)?.filter(({ end }) => lineBreaksAt(text, end) === 0);
    const ranges = [...sameLine ?? [], ...ts.getLeadingCommentRanges(text, position) ?? []];
    for (const { pos, end } of ranges.reverse()) {
      if (lineBreaksAt(text, end) > 1) break;
      if (text.startsWith("/**", pos) && end - pos > 4) return parseComment(withoutStars(text.slice(pos + 3, end - 2)));
    }
  }
}

export function parseComment(text: string): Comment {
  const starts = [...text.matchAll(CODE_OR_TAG)].filter((match) => match[1]).map(({ index }) => index);
  const [doc, ...tags] = [0, ...starts].map((start, index) => withoutLinks(text.slice(start, starts[index])).trim());
  const texts = (name: string): string[] =>
    tags.filter((tag) => tag.split(/\s/, 1)[0] === name)
      .map((tag) => tag.slice(name.length).trim().replace(/\n[ \t]+/g, "\n"));
  return { doc: doc || undefined, deprecated: texts("@deprecated")[0], params: texts("@param").flatMap(parseParam) };
}

/** Reads `id The room`, and also `{number} [args.id=1] - The room`. */
function parseParam(tag: string): [string, string][] {
  const [, name, text] = tag.match(/^(?:\{.*?\}\s+)?\[?([\p{ID_Continue}$.-]+)(?:=.*?\]|\])?:?\s+(?:-\s+)?([^]+)/u) ??
    [];
  return name ? [[name.replace(/^(?!body\.)[^.]+\./, ""), text]] : [];
}

function lineBreaksAt(text: string, position: number): number {
  const space = /\s*/y;
  space.lastIndex = position;
  return space.exec(text)![0].split(/\r\n|[\r\n]/).length - 1;
}

function withoutStars(inside: string): string {
  const [first, ...rest] = inside.replace(/(?<!\*)\*+$/, "").split(/\r\n|[\r\n]/);
  return [first, ...rest.map((line) => line.replace(/^\s*(\* ?)?/, ""))].map((line) => line.trimEnd()).join("\n");
}

function withoutLinks(text: string): string {
  return text.replace(/\{@link(?:code|plain)?\s+([^\s|}]+)(?:[\s|]+([^\s|}][^}]*)?)?\}/g, (_link, target, label) => {
    if (/^https?:/.test(target)) return label ? `[${label}](${target})` : target;
    return label || `\`${target}\``;
  });
}

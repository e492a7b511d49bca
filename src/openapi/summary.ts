/** Splits a doc comment into its first line and the rest. A first line that breaks off runs on to its sentence's end. */
export function splitSummary(doc: string | undefined): { summary?: string; details?: string } {
  if (!doc) return {};
  const [line] = doc.split("\n", 1);
  const runsOn = /^\n[\p{Ll}`"(]/u.test(doc.slice(line.length)) && !/[.!?:]$/.test(line);
  const [summary] = runsOn ? /^[^]+?(?:[.!?](?=\s+[^\s\p{Ll}])|(?=\n\n)|$)/u.exec(doc)! : [line];
  return { summary: summary.replaceAll("\n", " "), details: doc.slice(summary.length).trim() };
}

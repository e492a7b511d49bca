import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { analyse } from "scslre";
import ts from "typescript";
import { assert } from "../assert.ts";
import { root } from "../support/runtimes.ts";

/** Each regular expression literal in a module, with the ways in which its time can grow faster than its input. */
function auditOf(file, text) {
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const found = [];
  (function visit(node) {
    if (ts.isRegularExpressionLiteral(node)) {
      const end = node.text.lastIndexOf("/");
      const { reports } = analyse({ source: node.text.slice(1, end), flags: node.text.slice(end + 1) });
      const { line } = source.getLineAndCharacterOfPosition(node.getStart(source));
      found.push({ place: `${file}:${line + 1} ${node.text}`, faults: reports.map(({ type }) => type) });
    }
    ts.forEachChild(node, visit);
  })(source);
  return found;
}

test("the audit finds slow regular expressions, and passes a linear one", () => {
  const audit = auditOf(
    "sample.ts",
    String.raw`a.split(/\s*,\s*/); f(() => /^(a+)+$/i, /^\d+\.?\d*$/, /^\d+$/, 4 / 2)`,
  );
  assert.deepEqual(audit.map(({ faults }) => faults.length > 0), [true, true, true, false]);
});

test("no regular expression in the source backtracks more than linearly", () => {
  const audit = readdirSync(join(root, "src"), { recursive: true }).filter((file) => file.endsWith(".ts"))
    .flatMap((file) => auditOf(file, readFileSync(join(root, "src", file), "utf8")));
  assert.ok(audit.length > 50, `Only ${audit.length} were found`);
  // "Move": it is tried from every start, so anchor it. "Trade" or "Self": two repeats can take the same character.
  assert.deepEqual(audit.filter(({ faults }) => faults.length > 0), []);
});

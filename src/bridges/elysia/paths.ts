import { formatPattern, formsOf, parsePattern, type Segment } from "../../core/mod.ts";
import type { Address } from "./route-finder.ts";

/** An Elysia path as segments, whose forms are added to `taken`. It throws for one that the route table cannot hold. */
export function place({ method, path }: Address, taken: Set<string>): Segment[] {
  const parts = path.split("/").filter(Boolean);
  const odd = parts.find((part) => /[:*]/.test(part) && !/^(:[^:?*.]+\??|\*)$/.test(part));
  if (odd) throw new TypeError(`"${odd}" is neither plain text nor one whole param`);
  const glob = parts.includes(":path") ? "*:rest_of_path" : "*:path";
  const declared = parsePattern(parts.map((it) => it === "*" ? glob : it.replace(/^(:.+)\?$/, "?$1")).join("/"));
  const complete = declared.map((it): Segment => it.kind === "optional" ? { ...it, kind: "param" } : it);

  for (const segments of [declared, complete]) {
    const shapes = formsOf(segments).filter((_, at) => at !== 1 || segments.at(-1)?.kind !== "glob")
      .map((form) => method + formatPattern(form.map((it) => it.kind === "literal" ? it : { ...it, name: "" })));
    if (shapes.some((shape) => taken.has(shape))) continue;
    for (const shape of shapes) taken.add(shape);
    return segments;
  }
  throw new TypeError("another route has that path");
}

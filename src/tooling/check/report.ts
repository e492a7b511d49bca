import type { InspectedServer } from "../../mcp/mod.ts";
import { formatPlace } from "../describe/mod.ts";
import type { Finding } from "./findings.ts";

/** The sizes for each server, then a line for each finding, in the order of the source. */
export function report(servers: readonly InspectedServer[], findings: readonly Finding[]): string {
  const byPlace = new Intl.Collator("en", { numeric: true }).compare;
  // A method that is both on an endpoint and on the global server may be found twice.
  const lines = [...new Set(findings.map(formatFinding))].sort(byPlace);
  const sections = [
    ...servers.length > 0 ? servers.map(sizesOf) : ["No MCP server is mounted"],
    lines.join("\n"),
    lines.length > 0 ? counted(lines.length, "problem") : "No problems",
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function formatFinding({ place, message, rule }: Finding): string {
  return `${place ? `${formatPlace(place)}: ` : ""}${message} [${rule}]`;
}

function sizesOf({ name, path, toolList, toolboxes }: InspectedServer): string {
  const rows = [
    ["tools/list", counted(toolList.tools.length, "tool"), bytesOf([toolList]), ""],
    ...toolboxes.map(({ name, tools, pages }) => [
      `toolbox ${name}`,
      counted(tools, "tool"),
      bytesOf(pages),
      pages.length > 1 ? ` in ${pages.length} pages` : "",
    ]),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column].length));
  const lines = rows.map(([label, tools, bytes, pages]) =>
    `  ${label.padEnd(width(0))}  ${tools.padEnd(width(1))}  ${bytes.padStart(width(2))}${pages}`
  );
  return [`${name} at ${path}`, ...lines].join("\n");
}

function bytesOf(values: readonly object[]): string {
  return counted(new Blob(values.map((value) => JSON.stringify(value))).size, "byte");
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The linter behind `--check`, which looks at an app as an agent would. It loads the TypeScript compiler.
 *
 * @module
 */

import { stdout } from "node:process";
import type { App } from "../../app.ts";
import { readSource, type Source } from "../describe/mod.ts";
import { inspectMcp } from "../../mcp/inspection.ts";
import type { Finding } from "./findings.ts";
import { report } from "./report.ts";
import { controllerFindings, serverFindings } from "./rules.ts";
import { staleFindings } from "./stale.ts";

/** Prints the sizes of what agents load, and what would trip them up. Resolves to 1 if there is any of that, else 0. */
export async function runCheck(app: App): Promise<number> {
  const saved = await app.getDescription();
  // The routes of `fromElysia` are no methods, and bring their own description.
  const isBridged = app.table.routes.some(({ meta }) => meta.elysia);
  const source: Source = isBridged
    ? { description: saved, warnings: [], declarations: new Map() }
    : await readSource(app.table, {});
  // The rest is judged by the source, so that one stale file is not reported as many missing comments.
  app.setDescription(source.description);
  const servers = await inspectMcp(app);

  const findings: Finding[] = [
    ...staleFindings(saved, source, app.table),
    ...source.warnings.map((warning): Finding => ({ rule: "source", ...warning })),
    ...app.table.controllers.flatMap((controller) => controllerFindings(controller, source)),
    ...servers.flatMap((server) => serverFindings(server, source)),
  ];
  // The process ends next, which would cut a full pipe short.
  await new Promise((resolve) => stdout.write(report(servers, findings), resolve));
  return findings.length > 0 ? 1 : 0;
}

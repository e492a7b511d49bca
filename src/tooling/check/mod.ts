/**
 * The linter behind `--check`, which finds what MCP clients would refuse or misread. It loads the TypeScript compiler.
 *
 * @module
 */

import { stdout } from "node:process";
import { type ActionInfo, type App, relayedOf } from "../../core/mod.ts";
import { inspectMcp, mountedServers } from "../../mcp/mod.ts";
import { readSource, type Source } from "../describe/mod.ts";
import type { Finding } from "./findings.ts";
import { report } from "./report.ts";
import { controllerFindings, instructionsFindings, paramFindings, serverFindings } from "./rules.ts";
import { staleFindings } from "./stale.ts";

/** Prints the sizes of what agents load, and what would trip them up. Resolves to 1 if there is any of that, else 0. */
export async function runCheck(app: App): Promise<number> {
  const saved = await app.getDescription();
  // Routes from `fromElysia` have no controller source to read, and come with their own description.
  const isBridged = app.table.routes.some(({ meta }) => meta.elysia);
  // Nor have imported operations, whose wording is not the app's to mend.
  const controllers = app.table.controllers.filter((controller) => !relayedOf(controller));
  const isOwn = ({ controller }: ActionInfo) => controllers.includes(controller);
  const read: Source = isBridged || controllers.length < app.table.controllers.length && controllers.length === 0
    ? { description: saved, warnings: [], declarations: new Map() }
    : await readSource(app, {});
  // The other rules use the fresh description, so a stale file is one finding and not many missing comments.
  app.setDescription(read.description);
  const source = { ...read, description: await app.getDescription() };
  const servers = await inspectMcp(app);

  const findings: Finding[] = [
    ...staleFindings(saved, source, app.table),
    ...source.warnings.map((warning): Finding => ({ rule: "source", ...warning })),
    ...controllers.flatMap((controller) => controllerFindings(controller, source)),
    ...app.table.routes.filter(isOwn).flatMap((action) => paramFindings(action, source)),
    ...servers.flatMap((server) => serverFindings(server, source)),
    ...mountedServers(app).flatMap((server) => instructionsFindings(server, source)),
  ];
  // Waits for the flush, since the process exits next and would truncate piped output.
  await new Promise((resolve) => stdout.write(report(servers, findings), resolve));
  return findings.length > 0 ? 1 : 0;
}

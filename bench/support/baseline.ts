import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { denoPath, root } from "../../tests/support/runtimes.ts";

/** Another commit of Oribi, to measure beside this one. */
export interface Baseline {
  readonly label: string;
  readonly checkout: string;
}

/** Unpacks a commit with today's benchmark servers, so that both sides run the same apps. */
export function checkOut(commit: string): Baseline {
  const checkout = mkdtempSync(join(tmpdir(), "oribi-baseline-"));
  process.on("exit", () => rmSync(checkout, { recursive: true }));
  const archive = join(checkout, "source.tar");
  execFileSync("git", ["archive", "--output", archive, commit], { cwd: root });
  execFileSync("tar", ["-xf", archive], { cwd: checkout });
  cpSync(join(root, "bench/servers"), join(checkout, "bench/servers"), { recursive: true });
  execFileSync(denoPath, ["install", "--quiet"], { cwd: checkout });
  return { label: `at ${commit}`, checkout };
}

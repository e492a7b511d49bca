// Packs the package in the current folder as an npm tarball. An argument names the file, in place of oribi.tgz.
//
// `deno pack` writes declarations only for the modules that the public types lead to, and warns about every other one
// (https://github.com/denoland/deno/issues/36829). Those warnings are dropped, and the declarations checked instead.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import process from "node:process";
import ts from "typescript";

const [tarball = "oribi.tgz"] = process.argv.slice(2);
const NO_TYPES_WARNING = /^Could not generate types for .*\n/gm;

const args = ["pack", "--allow-dirty", "--no-source-maps", "--config", "jsr.json", "--output", tarball];
const { status, stderr } = spawnSync(process.execPath, args, {
  encoding: "utf8",
  stdio: ["ignore", "inherit", "pipe"],
});
process.stderr.write(stderr.replace(NO_TYPES_WARNING, ""));
if (status !== 0) process.exit(status ?? 1);

const scratch = mkdtempSync(join(tmpdir(), "oribi-pack-"));
const folder = join(scratch, "package");
execFileSync("tar", ["-xzf", tarball, "-C", scratch]);

// `deno pack` makes a dependency of every import. BullMQ brings a native addon, and with one of those installed,
// `deno compile` embeds all of node_modules. Elysia stays, since programs may rely on getting it this way.
const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
for (const name of ["@opentelemetry/api", "bullmq"].filter((name) => manifest.dependencies?.[name])) {
  (manifest.peerDependencies ??= {})[name] = manifest.dependencies[name];
  (manifest.peerDependenciesMeta ??= {})[name] = { optional: true };
  delete manifest.dependencies[name];
}
writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
// Only files are listed, as in npm's own tarballs. The variable keeps macOS from adding its metadata.
const files = execFileSync("tar", ["-tzf", tarball]);
execFileSync("tar", ["-czf", tarball, "-C", scratch, "-T", "-"], {
  input: files,
  env: { ...process.env, COPYFILE_DISABLE: "1" },
});

// The entries, and then whatever their declarations import.
const entries = Object.values<string>(JSON.parse(readFileSync("jsr.json", "utf8")).exports);
const needed = new Set(entries.map(posix.normalize));
for (const path of needed) {
  const declarations = join(folder, path.replace(/\.ts$/, ".d.ts"));
  if (!existsSync(declarations)) {
    console.error("%s", `Could not generate types for ${path}, which the public API needs`);
    process.exitCode = 1;
    continue;
  }
  for (const { fileName } of ts.preProcessFile(readFileSync(declarations, "utf8")).importedFiles) {
    if (fileName.startsWith(".")) {
      needed.add(posix.join(posix.dirname(path), fileName.replace(/(\.d)?\.[jt]s$/, ".ts")));
    }
  }
}
rmSync(scratch, { recursive: true });

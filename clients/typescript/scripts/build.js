// Compiles src/ twice: into dist/esm and dist/cjs, each with its declarations.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";

const tsc = (...options) =>
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...options], {
    stdio: "inherit",
  });

rmSync("dist", { recursive: true, force: true });
tsc();
tsc("--noCheck", "--module", "CommonJS", "--outDir", "dist/cjs");
writeFileSync("dist/cjs/package.json", '{"type": "commonjs"}\n');

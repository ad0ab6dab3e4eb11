// Writes the source files that are generated rather than committed.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

const script = `${import.meta.dirname}/build-assets.mjs`;
if (existsSync(script)) execFileSync(process.execPath, [script], { stdio: ["ignore", 2, 2] });

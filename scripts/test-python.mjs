// Lints, type-checks and tests the Python client. Arguments go to pytest, which needs a built dist/.
import { spawnSync } from "node:child_process";
import { condaProgram } from "./conda.mjs";

const python = condaProgram("python");
const options = { cwd: `${import.meta.dirname}/../python`, stdio: "inherit" };
const steps = [
  ["ruff", "check"],
  ["ruff", "format", "--check"],
  ["mypy"],
  ["pytest", "-q", ...process.argv.slice(2)],
];

for (const step of steps) if (spawnSync(python, ["-m", ...step], options).status !== 0) process.exitCode = 1;

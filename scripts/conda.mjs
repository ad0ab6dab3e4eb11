// Programs that npm does not have, pinned and fetched from conda-forge into Holdpoint's cache on first use.
// `node scripts/conda.mjs PROGRAM ARGS…` runs one, and `condaProgram(name)` gives its path.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { cache, fetchFromCondaForge, hasMicromamba, runInPlace } from "../bin/launcher.js";

const PACKAGES = {
  actionlint: ["actionlint=1.7.12"],
  // The oldest Python that the client supports.
  python: [
    "python=3.11",
    "httpx=0.28.1",
    "pyjwt=2.15.1",
    "cryptography=50.0.2",
    "pytest=9.1.1",
    "mypy=2.3.0",
    "ruff=0.16.9",
    "hatchling=1.32.4",
    "pip=26.2.1",
  ],
};

export function condaProgram(name) {
  if (!Object.hasOwn(PACKAGES, name))
    throw new Error(`The programs are ${Object.keys(PACKAGES).join(", ")}.`);
  const packages = PACKAGES[name];
  const pins = createHash("sha256").update(packages.join(" ")).digest("hex").slice(0, 8);
  const folder = join(cache, `${name}-${pins}`);
  const program = join(folder, "bin", name);
  if (existsSync(program)) return program;
  if (!hasMicromamba()) throw new Error(`Install micromamba, which fetches ${name} from conda-forge.`);
  console.error(`Fetching ${name} from conda-forge into ${folder}, once.`);
  if (!fetchFromCondaForge(packages, folder, program)) throw new Error(`micromamba could not fetch ${name}.`);
  return program;
}

if (basename(process.argv[1] ?? "") === "conda.mjs") {
  const [name, ...args] = process.argv.slice(2);
  runInPlace(condaProgram(name), args);
}

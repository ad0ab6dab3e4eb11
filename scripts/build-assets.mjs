// Packs static/ into a module, so that the Worker serves it with no assets router in the API's path.
// Each .ts or .css file directly in static/ is bundled under its own name; its folders hold what they import.
import { createHash } from "node:crypto";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { build } from "esbuild";

process.chdir(`${import.meta.dirname}/..`);

const TYPES = {
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
};

const { outputFiles } = await build({
  entryPoints: globSync("static/*.{ts,css}"),
  outdir: "assets",
  write: false,
  bundle: true,
  minify: true,
  format: "iife",
  target: ["chrome111", "safari16.4", "firefox121"],
  legalComments: "none",
  logLevel: "warning",
  logOverride: { "direct-eval": "silent" },
});

const icons = globSync("static/icons/*.{svg,png}").map((path) => ({ path, contents: readFileSync(path) }));

const entries = [...outputFiles, ...icons].map(({ path, contents }) => {
  const extension = extname(path);
  const hash = createHash("sha256").update(contents).digest("hex").slice(0, 10);
  const encoding = extension === ".png" ? "base64" : "utf8";
  const url = `/assets/${basename(path, extension)}.${hash}${extension}`;
  const body = Buffer.from(contents).toString(encoding);
  return [basename(path), { url, type: TYPES[extension], encoding, body }];
});

writeFileSync(
  "src/pages/assets.generated.ts",
  `export const assets = ${JSON.stringify(Object.fromEntries(entries.sort()), null, 2)} as const;\n`,
);

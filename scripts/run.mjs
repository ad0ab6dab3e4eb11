// `node scripts/run.mjs TOOL ARGS…` runs a tool with a new enough Node first on PATH.
import { delimiter, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { findNode, runInPlace } from "../bin/launcher.js";

const [tool, ...args] = process.argv.slice(2);
const tools = fileURLToPath(new URL("../node_modules/.bin", import.meta.url));

runInPlace(tool, args, {
  shell: process.platform === "win32",
  env: {
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_SEND_ERROR_REPORTS: "false",
    WRANGLER_HIDE_BANNER: "true",
    ...process.env,
    PATH: [dirname(findNode()), tools, process.env.PATH].join(delimiter),
  },
});

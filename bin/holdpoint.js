#!/usr/bin/env node
import module from "node:module";
import { followNpm } from "./follow-npm.js";
import { findNode, runInPlace } from "./launcher.js";

followNpm();
const node = findNode();
if (node === process.execPath) {
  module.enableCompileCache();
  if (process.argv[2] === "hook") module.createRequire(import.meta.url)("../dist/cli/hook.cjs");
  else await import("../dist/cli/main.js");
} else {
  runInPlace(node, process.argv.slice(1));
}

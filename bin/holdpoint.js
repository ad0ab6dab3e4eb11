#!/usr/bin/env node
import module from "node:module";
import { followNpm } from "./follow-npm.js";
import { findNode, runInPlace } from "./launcher.js";

followNpm();
const node = findNode();
if (node === process.execPath) {
  // Hooks start this on every tool call.
  module.enableCompileCache();
  await import("../dist/cli/main.js");
} else {
  runInPlace(node, process.argv.slice(1));
}

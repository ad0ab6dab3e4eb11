#!/usr/bin/env node
// A hook starts this at every tool call, so it imports only what each path needs.
import module from "node:module";
import { isNewEnough } from "./node-version.js";

if (process.env.npm_lifecycle_script) (await import("./follow-npm.js")).followNpm();
if (isNewEnough) {
  module.enableCompileCache();
  if (process.argv[2] === "hook") module.createRequire(import.meta.url)("../dist/cli/hook.cjs");
  else await import("../dist/cli/main.js");
} else {
  const { findNode, runInPlace } = await import("./launcher.js");
  runInPlace(findNode(), process.argv.slice(1));
}

// `holdpoint hook` runs at each tool call of a coding agent, so it has a bundle without the other commands.
import { registerHook } from "../commands/hook.ts";
import { program, runProgram } from "../program.ts";

registerHook(program);
void runProgram();

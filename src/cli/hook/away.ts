import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { configFolder } from "../config.ts";
import { replaceFile } from "../files.ts";

const atTerminal = (): string => join(configFolder(), "at-terminal");

/** Whether this machine's hooks send their prompts to Holdpoint. They do until `holdpoint away off`. */
export const isAway = (): boolean => !existsSync(atTerminal());

export function setAway(away: boolean): void {
  if (away) rmSync(atTerminal(), { force: true });
  else replaceFile(atTerminal(), "While this file exists, hooks leave every prompt to the terminal.\n");
}

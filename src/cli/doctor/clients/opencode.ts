import { PLUGIN_FILE, planIn, pluginText } from "../../connect/clients/opencode.ts";
import { ok, problem } from "../finding.ts";
import type { Inspection } from "../inspection.ts";
import { checkProgram } from "../program.ts";

/** With either of these, OpenCode loads none of a project's plugins. */
const DISABLING = ["OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"];

/** An editor or git may change a file's line endings and spacing. */
const words = (text: string): string => text.replace(/\s+/g, " ").trim();

export function opencode(of: Inspection): void {
  const { name, value: text } = of.read(PLUGIN_FILE, "text");
  if (typeof text !== "string") return;
  of.isConnected = true;
  const plan = planIn(text);
  if (plan && words(text) === words(pluginText(plan))) of.add(ok("hooks", `Its plugin is ${name}.`));
  else {
    const message = `${name} is from another version of \`connect\`, or was edited.`;
    of.add(problem("hooks_outdated", message, of.connectAgain));
  }
  if (plan) of.add(checkProgram(of, name, plan.launcher));
  for (const variable of DISABLING) {
    if (/^(1|true)$/i.test(of.machine.env[variable] ?? ""))
      of.add(problem("hooks_disabled", `${variable} is set, so the plugin is not loaded.`, "Unset it."));
  }
}

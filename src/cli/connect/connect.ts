import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { configPath, readConfig, saveConfig } from "../config.ts";
import { settings } from "../connection.ts";
import { isAway } from "../hook/away.ts";
import { packagePath } from "../package.ts";
import { type OfferFlags, offerStarterSets } from "../policy/offer.ts";
import { print, printJson, progress } from "../terminal.ts";
import { connectors } from "./clients/index.ts";
import type { Plan } from "./entries.ts";
import { write } from "./settings-file.ts";

export interface ConnectFlags extends OfferFlags {
  timeout: number;
  print?: boolean;
  json?: boolean;
}

/** npm and npx put folders on the PATH that the host will not have. */
function launcher(): Plan["launcher"] {
  const folders = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !folder.includes("node_modules"));
  const installed = folders.some((folder) => folder && existsSync(join(folder, "holdpoint")));
  return installed ? ["holdpoint"] : [process.execPath, packagePath("bin/holdpoint.js")];
}

/** An editor started from a desktop has none of the shell's variables, and a project's files go into git. */
function keepKey(): string[] {
  const { url, key } = settings();
  if (!url || !key) return ["No agent key is set. Set HOLDPOINT_URL and HOLDPOINT_KEY, and run this again."];
  if (readConfig().key === key) return [];
  saveConfig({ url, key });
  return [`Saved the server's address and the agent's key in ${configPath()}, outside the project.`];
}

export async function connect(client: keyof typeof connectors, flags: ConnectFlags): Promise<void> {
  const connector = connectors[client];
  const plan = { launcher: launcher(), timeout: Math.ceil(flags.timeout), platform: process.platform };
  // Every file is read before any is written, so a broken one changes nothing.
  const files = connector.files(plan);
  if (flags.print) {
    if (flags.json) return printJson({ files });
    return print(files.map(({ file, text }) => `# ${file}\n${text.trimEnd()}`).join("\n\n"));
  }
  const notes = keepKey();
  for (const merged of files) if (merged.changed) write(merged);
  if (plan.launcher.length > 1)
    notes.push("holdpoint is not on your PATH, so these files name its place on this machine.");
  if (connector.hasHooks) {
    notes.push(
      isAway()
        ? "Away is on, so prompts go to Holdpoint. `holdpoint away off` leaves them to the terminal."
        : "Away is off. Run `holdpoint away on` when you leave.",
    );
  }
  if (flags.json) await printJson({ files: files.map(({ file, changed }) => ({ file, changed })) });
  else
    await print(files.map(({ file, changed }) => `${changed ? "Wrote" : "Unchanged:"} ${file}`).join("\n"));
  progress([...notes, connector.next].join("\n"));
  if (connector.hasHooks || flags.starterSets) await offerStarterSets(flags);
}

import { homedir } from "node:os";
import { EXIT } from "../exit.ts";
import type { JsonFlag } from "../flags.ts";
import { isAway } from "../hook/away.ts";
import { packageVersion } from "../package.ts";
import { oneLine, print, printJson } from "../terminal.ts";
import { CLIENT_NAMES, inspectClients } from "./clients/index.ts";
import { type Finding, ok, warning } from "./finding.ts";
import { checkServer } from "./server.ts";

function checkHere(connected: string[]): Finding {
  if (connected.length === 0) {
    const fix = `In a project's folder, run \`holdpoint connect\` with one of: ${CLIENT_NAMES.join(", ")}.`;
    return warning("connected", "No coding agent is connected in this folder.", fix);
  }
  if (isAway()) return ok("away", "Away is on, so prompts go to Holdpoint.");
  return warning(
    "away",
    "Away is off, so prompts stay in the terminal.",
    "Run `holdpoint away on` when you leave.",
  );
}

function lines({ status, message, fix }: Finding): string[] {
  const line = (label: string, text: string) => `  ${label.padEnd(9)}${oneLine(text)}`;
  return [line(status, message), ...(fix ? [line("", `→ ${fix}`)] : [])];
}

export async function doctor({ json }: JsonFlag): Promise<void> {
  const version = packageVersion();
  const clients = inspectClients({ folder: process.cwd(), home: homedir(), env: process.env, version });
  const connected = Object.keys(clients);
  const server = await checkServer(version, connected.length > 0);
  const areas = Object.entries({ server, machine: [checkHere(connected)], ...clients });
  const findings = areas.flatMap(([area, found]) => found.map((finding) => ({ area, ...finding })));
  const problems = findings.filter(({ status }) => status === "problem").length;
  if (problems > 0) process.exitCode = EXIT.error;
  if (json) return printJson({ ok: problems === 0, version, connected, findings });
  const summary = `${problems || "No"} problem${problems === 1 ? "" : "s"} found.`;
  await print(
    [...areas.map(([area, found]) => [area, ...found.flatMap(lines)].join("\n")), summary].join("\n\n"),
  );
}

import { join } from "node:path";
import type { connectors } from "../../connect/clients/index.ts";
import { checkMcpServer } from "../entries.ts";
import type { Finding } from "../finding.ts";
import { Inspection, type Machine } from "../inspection.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

function cursor(of: Inspection): void {
  const files = [".cursor/mcp.json", join(of.machine.home, ".cursor/mcp.json")];
  checkMcpServer(
    of,
    files.map((file) => of.read(file, "jsonc")),
  );
}

const CLIENTS = { claude, codex, gemini, opencode, cursor } satisfies Record<
  keyof typeof connectors,
  unknown
>;

export const CLIENT_NAMES = Object.keys(CLIENTS);

/** What was found for each coding agent that is connected here. */
export function inspectClients(machine: Machine): Record<string, Finding[]> {
  return Object.fromEntries(
    Object.entries(CLIENTS).flatMap(([name, inspect]) => {
      const inspection = new Inspection(machine, name);
      inspect(inspection);
      return inspection.isConnected ? [[name, inspection.findings]] : [];
    }),
  );
}

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { faultsIn, systemSettingsIn } from "../support/doctor.ts";
import { startServer } from "../support/server.ts";
import { codex, NO_DAEMON } from "./support/codex.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();

it("agrees with Codex on which hooks it trusts, and on whether hooks are on", async () => {
  const { headless, holdpoint, home, interactive } = await connectedProject(server, codex);
  const doctor = async () =>
    JSON.parse((await holdpoint(["doctor", "--json"], systemSettingsIn(home))).stdout).findings;
  expect(faultsIn(await doctor())).toEqual(["problem hooks_untrusted"]);

  const terminal = await interactive(NO_DAEMON);
  expect(faultsIn(await doctor())).toEqual([]);
  terminal.close();

  await holdpoint(["connect", "codex", "--timeout", "8h"]);
  appendFileSync(join(home, ".codex/config.toml"), "\n[features]\nhooks = false\n");
  expect((await headless(["features", "list"]).exited).stdout).toMatch(/^hooks .* false$/m);
  const findings = await doctor();
  expect(faultsIn(findings)).toEqual(["problem hooks_disabled", "problem hooks_untrusted"]);
  expect(findings.at(-1).message).toContain("for PreToolUse, PermissionRequest, Stop:");
});

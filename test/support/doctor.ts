import { join } from "node:path";

/** Keeps `doctor` out of the system-wide settings of the machine that runs the tests. */
export const systemSettingsIn = (home) => ({
  CLAUDE_CODE_MANAGED_SETTINGS_PATH: join(home, "managed"),
  GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(home, "system/settings.json"),
});

/** The findings that are not `ok`, each as "status check". */
export const faultsIn = (findings) =>
  findings.filter(({ status }) => status !== "ok").map(({ status, check }) => `${status} ${check}`);

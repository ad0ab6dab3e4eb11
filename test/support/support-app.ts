import { fileURLToPath } from "node:url";
import { must } from "./scene.ts";
import { startProcess } from "./server.ts";

const SERVER = fileURLToPath(new URL("../../examples/support/server.mjs", import.meta.url));

/** Starts examples/support for one agent of a `startServer()`, and allows its origin. It ends with the test file. */
export async function startSupportApp(server, agent, env = {}) {
  const { key } = await must(server, "POST", `/v1/agents/${agent.id}/guest-keys`);
  const app = startProcess(process.execPath, [SERVER], {
    env: { HOLDPOINT_URL: server.url, HOLDPOINT_GUEST_KEY: key, PORT: "0", ...env },
  });
  const [origin] = await app.waitFor(/http:\S+/);
  const { embedOrigins } = await must(server, "GET", "/v1/settings");
  await must(server, "PATCH", "/v1/settings", { embedOrigins: [...embedOrigins, origin] });
  return { origin, urlOf: (guest) => `${origin}/customers/${guest}` };
}

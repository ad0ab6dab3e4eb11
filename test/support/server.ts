import { randomUUID } from "node:crypto";
import { BIN, startProcess, tempFolder } from "./cli.ts";

export { BIN, runCli, startCli, startProcess, tempFolder } from "./cli.ts";

/**
 * Starts the built `holdpoint serve` on a free loopback port, and sets up its owner, Ada. It is killed
 * when the test file ends, if it still runs. `within` is a command to run it under.
 */
export async function startServer({ flags = [], env = {}, data = tempFolder(), within = [] } = {}) {
  const setupToken = env.HOLDPOINT_SETUP_TOKEN ?? randomUUID();
  const runs = [];

  async function launch(port) {
    const args = ["serve", "--json", "--port", port, "--data", data, ...flags];
    const [command, ...words] = [...within, process.execPath, BIN, ...args];
    runs.push(startProcess(command, words, { env: { ...env, HOLDPOINT_SETUP_TOKEN: setupToken } }));
    const [line] = await runs.at(-1).waitFor(/^\{"url".*\n/);
    return JSON.parse(line).localUrl;
  }

  const url = await launch("0");

  /** Calls the API: `{status, headers, body}`. An object is sent as JSON. */
  async function send(token, method, path, body, headers = {}) {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
      redirect: "manual",
    });
    const text = await response.text();
    const isJson = text && response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  async function create(token, path, body) {
    const reply = await send(token, "POST", path, body);
    if (reply.status !== 201) throw new Error(`POST ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  const requestAs = (token) => (method, path, body, headers) => send(token, method, path, body, headers);

  const person = ({ member, token }) => ({
    ...member,
    token,
    request: requestAs(token),
    env: { HOLDPOINT_URL: url, HOLDPOINT_TOKEN: token },
    /** Their decisions on the pages then take effect at once. */
    turnUndoOff: () => send(owner.token, "PATCH", `/v1/members/${member.id}`, { undoSeconds: 0 }),
    /** A fresh one-time link, for a browser or `holdpoint login`. */
    signInUrl: async () => (await create(owner.token, `/v1/members/${member.id}/sign-in-links`)).signInUrl,
  });

  const owner = person(await create(null, "/v1/setup", { token: setupToken, name: "Ada" }));

  return {
    url,
    data,
    setupToken,
    owner,
    /** The owner's token, with the admin scope. */
    token: owner.token,
    /** `request(method, path, body?, headers?)` as the owner. Agents and members have the same. */
    request: owner.request,
    /** `requestAs(token)(method, path, …)`; null sends no credential. */
    requestAs,
    logs: () => runs.map((run) => run.stdout + run.stderr).join(""),
    process: () => runs.at(-1),

    async addAgent(name = "builder", settings = {}) {
      const { agent, key } = await create(owner.token, "/v1/agents", { name, ...settings });
      return { ...agent, key, request: requestAs(key), env: { HOLDPOINT_URL: url, HOLDPOINT_KEY: key } };
    },

    async addMember(name = "Ben", { role = "member", scope = "admin" } = {}) {
      const { signInUrl } = await create(owner.token, "/v1/members", { name, role });
      return person(await create(null, "/v1/sign-in", { code: signInUrl.split("/").at(-1), scope }));
    },

    stop() {
      runs.at(-1).child.kill("SIGTERM");
      return runs.at(-1).exited;
    },

    kill9: () => runs.at(-1).kill9(),

    /** Starts again on the same port and data, stopping first if it still runs. */
    async restart() {
      await this.stop();
      await launch(new URL(url).port);
    },
  };
}

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { globSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import { call, send } from "./http.mjs";

const ROOT = join(import.meta.dirname, "../..");
const SETUP_TOKEN = randomUUID();
const servers = new Set();

process.on("exit", () => {
  for (const server of servers) server.discard();
});
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));

/** A server in a process group of its own, on a data folder that is deleted with it. */
class Server {
  data = mkdtempSync(join(tmpdir(), "holdpoint-bench-"));

  constructor(argsFor) {
    this.argsFor = argsFor;
    servers.add(this);
  }

  async start() {
    const log = join(this.data, "server.log");
    this.child = spawn(process.execPath, this.argsFor(this.data, this.url ? new URL(this.url).port : "0"), {
      env: { ...process.env, HOLDPOINT_SETUP_TOKEN: SETUP_TOKEN },
      stdio: ["ignore", "pipe", openSync(log, "a")],
      detached: true,
    });
    this.exited = once(this.child, "exit");
    const [line] = await Promise.race([
      once(createInterface(this.child.stdout), "line"),
      this.exited.then(() => []),
    ]);
    if (!line) throw new Error(`The server did not start:\n${readFileSync(log, "utf8").slice(-2000)}`);
    this.url = JSON.parse(line).localUrl;
    return this;
  }

  signal(name) {
    try {
      process.kill(name === "SIGKILL" ? -this.child.pid : this.child.pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
    return this.exited;
  }

  discard() {
    this.signal("SIGKILL");
    servers.delete(this);
    rmSync(this.data, { recursive: true, force: true, maxRetries: 10 });
  }

  /** D1's file, opened beside the server. */
  records(options = { readOnly: true }) {
    const [file] = globSync(join(this.data, "storage/d1/*/*.sqlite")).filter(
      (path) => !path.endsWith("metadata.sqlite"),
    );
    return new DatabaseSync(file, { ...options, timeout: 10_000 });
  }

  runtimePid() {
    return JSON.parse(readFileSync(join(this.data, "server.json"), "utf8")).runtimePid;
  }

  /** The cookie of a browser that a member has signed in. */
  async signIn(memberId = this.ownerId) {
    const path = `/v1/members/${memberId}/sign-in-links`;
    const { signInUrl } = await call(this.url, "POST", path, { token: this.token });
    const { headers } = await send(this.url, "POST", new URL(signInUrl).pathname);
    return headers["set-cookie"].map((line) => line.split(";")[0]).join("; ");
  }

  /** Signs the owner in and makes an agent. */
  async setUp() {
    const owner = await call(this.url, "POST", "/v1/setup", { body: { token: SETUP_TOKEN, name: "Ada" } });
    const { agent, key } = await call(this.url, "POST", "/v1/agents", {
      token: owner.token,
      body: { name: "builder" },
    });
    const { token, signInUrl, member } = owner;
    return Object.assign(this, { token, signInUrl, ownerId: member.id, agent, key });
  }
}

export async function startHoldpoint(...flags) {
  const args = (data, port) => [
    join(ROOT, "bin/holdpoint.js"),
    "serve",
    "--json",
    "--ask-rate",
    "0",
    "--port",
    port,
    "--data",
    data,
    ...flags,
  ];
  return (await new Server(args).start()).setUp();
}

export function startPeer(name) {
  return new Server((data) => ["--no-warnings", join(import.meta.dirname, "peer.mjs"), name, data]).start();
}

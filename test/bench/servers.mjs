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

/** A server in a process group of its own, on a data folder that is deleted with it, or on a `smallDisk`. */
class Server {
  folder = mkdtempSync(join(tmpdir(), "holdpoint-bench-"));

  constructor(argsFor, { env, disk } = {}) {
    Object.assign(this, { argsFor, env, disk, data: disk?.outside ?? this.folder });
    servers.add(this);
  }

  async start() {
    const args = this.argsFor(this.disk?.path ?? this.data, this.url ? new URL(this.url).port : "0");
    const [program, ...words] = [...(this.disk?.enter ?? []), process.execPath, ...args];
    this.child = spawn(program, words, {
      env: { ...process.env, ...this.env, HOLDPOINT_SETUP_TOKEN: SETUP_TOKEN },
      stdio: ["ignore", "pipe", openSync(join(this.folder, "server.log"), "a")],
      detached: true,
    });
    this.exited = once(this.child, "exit");
    const [line] = await Promise.race([
      once(createInterface(this.child.stdout), "line"),
      this.exited.then(() => []),
    ]);
    if (!line) throw new Error(`The server did not start:\n${this.log().slice(-2000)}`);
    this.url = JSON.parse(line).localUrl;
    return this;
  }

  log() {
    return readFileSync(join(this.folder, "server.log"), "utf8");
  }

  signal(name) {
    try {
      process.kill(name === "SIGKILL" ? -this.child.pid : this.child.pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
    return this.exited;
  }

  /** Kills it, and gives its folder. */
  keep() {
    this.signal("SIGKILL");
    servers.delete(this);
    return this.folder;
  }

  discard() {
    rmSync(this.keep(), { recursive: true, force: true, maxRetries: 10 });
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

export const startHoldpoint = (...flags) => startHoldpointWith({ flags });

export async function startHoldpointWith({ flags, ...options }) {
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
  return (await new Server(args, options).start()).setUp();
}

export function startPeer(name) {
  return new Server((data) => ["--no-warnings", join(import.meta.dirname, "peer.mjs"), name, data]).start();
}

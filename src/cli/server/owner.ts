import { userInfo } from "node:os";
import type { Agent } from "../../contract/access.ts";
import type { Addresses } from "./addresses.ts";

const FIRST_AGENT = "my-agent";

export interface Welcome {
  signInUrl: string;
  agent: Agent;
  key: string;
}

type Call = <T>(method: string, path: string, body?: object) => Promise<T>;

/** Creates the owner and one agent. It may be repeated after a crash at any point. */
export function createOwnerAndAgent(server: Addresses, setupToken: string): Promise<Welcome> {
  return asOwner(server, setupToken, async (call, signInUrl) => {
    const { items } = await call<{ items: Agent[] }>("GET", "/v1/agents");
    // An interrupted start may have left this agent, with a key that nobody saw.
    for (const { id, name, revokedAt } of items) {
      if (name === FIRST_AGENT && !revokedAt) await call("DELETE", `/v1/agents/${id}`);
    }
    const { agent, key } = await call<Welcome>("POST", "/v1/agents", { name: FIRST_AGENT });
    return { signInUrl, agent, key };
  });
}

export function ownerSignInUrl(server: Addresses, setupToken: string): Promise<string> {
  return asOwner(server, setupToken, async (_, signInUrl) => signInUrl);
}

/** Lends `work` an admin token that is revoked afterwards. */
async function asOwner<T>(
  server: Addresses,
  setupToken: string,
  work: (call: Call, signInUrl: string) => Promise<T>,
): Promise<T> {
  const setup = await caller(server)<{ token: string; signInUrl: string }>("POST", "/v1/setup", {
    token: setupToken,
    name: ownerName(),
  });
  const call = caller(server, setup.token);
  try {
    // The link was made for the address that we called, which a phone may not reach.
    return await work(call, server.url + new URL(setup.signInUrl).pathname);
  } finally {
    await call("DELETE", "/v1/me/credential");
  }
}

function caller(server: Addresses, token?: string): Call {
  return async (method, path, body) => {
    const response = await fetch(server.localUrl + path, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    const reply = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    if (!response.ok) throw new Error(`${method} ${path} got ${response.status}: ${reply?.detail ?? text}`);
    return reply;
  };
}

function ownerName(): string {
  try {
    const { username } = userInfo();
    return username === "root" ? "Owner" : username;
  } catch {
    // A container's user may have no entry in /etc/passwd.
    return "Owner";
  }
}

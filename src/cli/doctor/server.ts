import { Holdpoint, HoldpointError } from "../../client/index.ts";
import { fromEnvironment } from "../../client/options.ts";
import type { Me } from "../../contract/access.ts";
import { type Config, configPath, isSameServer, readConfig } from "../config.ts";
import { settings } from "../connection.ts";
import { messageOf } from "../terminal.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

/** The one release that does not give its version. */
const FIRST_VERSION = "0.1.0";
const NO_RETRIES = { connectSeconds: 0, retrySeconds: 0 };
const NEW_KEY =
  "Make a key on the server's Agents page, set HOLDPOINT_KEY to it, and run `holdpoint connect` again.";
const SIGN_IN = "Run `holdpoint login LINK` with a new sign-in link, and unset HOLDPOINT_TOKEN if it is set.";

const sourceOf = (variable: string): string => (fromEnvironment(variable) ? variable : configPath());

/** It sends no credential, since the address may turn out to be someone else's. */
async function checkAddress(url: string, version: string): Promise<Finding[]> {
  const source = sourceOf("HOLDPOINT_URL");
  const fix = `Start the server, or correct the address in ${source}.`;
  let health: { ok?: unknown; version?: string };
  let address: string;
  try {
    const server = new Holdpoint({ url, key: "", ...NO_RETRIES });
    address = server.url;
    health = await server.request("GET", "/health");
  } catch (error) {
    const isRefusal = error instanceof HoldpointError && error.problem !== null;
    const message = isRefusal ? `${url}/health was refused: ${error.message}` : messageOf(error);
    return [problem("url", message, fix)];
  }
  if (health?.ok !== true) return [problem("url", `${address} replied, but not as Holdpoint does.`, fix)];
  const theirs = health.version ?? FIRST_VERSION;
  const reached = ok("url", `${address} is up, version ${theirs}.`);
  if (theirs === version) return [reached];
  const message = `The server is version ${theirs}, and this CLI is ${version}.`;
  return [reached, problem("server_version", message, "Upgrade the older one.")];
}

async function whoIs(url: string, key: string): Promise<Me | string> {
  try {
    return await new Holdpoint({ url, key, ...NO_RETRIES }).request<Me>("GET", "/v1/me");
  } catch (error) {
    return messageOf(error);
  }
}

async function checkKey(url: string, key: string, source: string): Promise<Finding> {
  const me = await whoIs(url, key);
  const subject = `The key in ${source}`;
  if (typeof me === "string") return problem("key", `${subject} does not work. ${me}`, NEW_KEY);
  if (me.type === "agent") return ok("key", `${subject} is that of the agent ${me.agent.name}.`);
  return problem("key", `${subject} is ${me.member.name}'s member token, and not an agent's key.`, NEW_KEY);
}

async function checkToken(url: string, token: string): Promise<Finding> {
  const me = await whoIs(url, token);
  const subject = `The token in ${sourceOf("HOLDPOINT_TOKEN")}`;
  if (typeof me === "string") return problem("token", `${subject} does not work. ${me}`, SIGN_IN);
  if (me.type === "member") return ok("token", `Signed in as ${me.member.name}, with the scope ${me.scope}.`);
  return problem(
    "token",
    `${subject} is the key of the agent ${me.agent.name}, and not a member's.`,
    SIGN_IN,
  );
}

/** An agent that is started from a desktop has none of this shell's variables, and uses what is saved. */
function checkSaved({ url, key }: Config): Finding[] {
  const saved = readConfig();
  if (saved.key === key && isSameServer(saved.url, url)) return [];
  const message = `This key is not saved in ${configPath()}, so an agent started outside this shell will not use it.`;
  return [warning("key_saved", message, "Run `holdpoint connect` again from this shell.")];
}

/** Checks the address and the credentials. Coding agents need a key; a person who only answers does not. */
export async function checkServer(version: string, needsKey: boolean): Promise<Finding[]> {
  let config: Config;
  try {
    config = settings();
  } catch (error) {
    return [problem("config", messageOf(error), "Then run `holdpoint connect` or `holdpoint login` again.")];
  }
  const { url, key, token } = config;
  if (!url) {
    const fix = "Set HOLDPOINT_URL and HOLDPOINT_KEY. `holdpoint serve` prints both when it first starts.";
    return [problem("url", "No server is set.", fix)];
  }
  const findings = await checkAddress(url, version);
  if (findings[0]?.status !== "ok") return findings;
  if (key) findings.push(await checkKey(url, key, sourceOf("HOLDPOINT_KEY")));
  else if (needsKey || !token) findings.push(problem("key", `No agent's key is set for ${url}.`, NEW_KEY));
  if (key && needsKey && findings.at(-1)?.status === "ok") findings.push(...checkSaved(config));
  if (token) findings.push(await checkToken(url, token));
  return findings;
}

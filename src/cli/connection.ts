import { HoldpointError } from "../client/errors.ts";
import { Holdpoint } from "../client/holdpoint.ts";
import { fromEnvironment, type HoldpointOptions, type Retry } from "../client/options.ts";
import { type Config, isSameServer, readConfig } from "./config.ts";
import { progress } from "./terminal.ts";

/** The environment first, and then the config file, if that is for the same server. */
export function settings(): Config {
  const url = fromEnvironment("HOLDPOINT_URL");
  const config = readConfig();
  const saved = url === undefined || isSameServer(url, config.url) ? config : {};
  return {
    url: url ?? saved.url,
    key: fromEnvironment("HOLDPOINT_KEY") ?? saved.key,
    token: fromEnvironment("HOLDPOINT_TOKEN") ?? saved.token,
  };
}

export function agentSettings(): { url: string; key: string } {
  const { url, key } = settings();
  if (url && key) return { url, key };
  const missing = [...(url ? [] : ["HOLDPOINT_URL"]), ...(key ? [] : ["HOLDPOINT_KEY"])];
  const message = [
    `Set ${missing.join(" and ")}. This command needs the server's address and an agent's key:`,
    `  export HOLDPOINT_URL=${url ?? "http://127.0.0.1:8787"}${key ? "" : " HOLDPOINT_KEY=hpa_…"}`,
    "`holdpoint serve` prints both when it first starts, and its pages make more keys.",
  ];
  throw new HoldpointError("not_configured", message.join("\n"));
}

/** One line for an outage, and none for a single hiccup. */
function reportRetry({ error, attempt }: Retry): void {
  if (attempt === 3 || (attempt === 1 && error.status === 429))
    progress(`holdpoint: ${error.message} Still trying.`);
}

export function reportWarning(warning: string): void {
  progress(`holdpoint: ${warning}`);
}

const REPORTING = { onRetry: reportRetry, onWarning: reportWarning };

export function connectAgent(options: HoldpointOptions = {}): Holdpoint {
  return new Holdpoint({ ...agentSettings(), ...REPORTING, ...options });
}

/** Hours of work must not be thrown away because the server is being restarted at its end. */
export const connectSupervisor = (): Holdpoint =>
  connectAgent({ session: null, task: null, retrySeconds: 3600 });

export function connectMember(): Holdpoint {
  const { url, token } = settings();
  if (url && token) return new Holdpoint({ url, token, ...REPORTING, retrySeconds: 20 });
  const message = token
    ? "Set HOLDPOINT_URL to the address of the server that HOLDPOINT_TOKEN is for."
    : `You are not signed in${url ? ` to ${url}` : ""}. Run \`holdpoint login LINK\` with a sign-in link, or set HOLDPOINT_URL and HOLDPOINT_TOKEN.`;
  throw new HoldpointError("not_configured", message);
}

/** For reading: as the person who is signed in, except inside a run or where there is only a key. */
export function connectReader(): Holdpoint {
  const { key, token } = settings();
  const inRun = fromEnvironment("HOLDPOINT_SESSION") && !fromEnvironment("HOLDPOINT_TOKEN");
  return key && (inRun || !token) ? connectAgent() : connectMember();
}

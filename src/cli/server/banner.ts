import { renderUnicodeCompact } from "uqr";
import { type Addresses, isLoopback } from "./addresses.ts";
import type { Welcome } from "./owner.ts";

export interface Started extends Addresses {
  data: string;
  /** On a first start that created the owner. */
  welcome?: Welcome;
  ownSetupToken: boolean;
}

export function bannerJson({ url, localUrl, data, welcome }: Started): string {
  const { signInUrl = null, agent = null, key = null } = welcome ?? {};
  return JSON.stringify({ url, localUrl, pid: process.pid, data, signInUrl, agent, key });
}

export function bannerText(started: Started): string {
  const { url, localUrl, data, welcome } = started;
  const listening = url === localUrl ? url : `${localUrl}, and for other devices at ${url}`;
  const head = `Holdpoint is running at ${listening}\nIts data is in ${data}`;
  const rest = welcome ? firstSteps(started, welcome) : [wayIn(started)];
  return `${[head, ...rest].join("\n\n")}\n`;
}

/** Null for an address that only this machine can open. */
export function qrCodeFor(url: string): string | null {
  return isLoopback(url) ? null : renderUnicodeCompact(url, { border: 2 });
}

function firstSteps({ localUrl }: Started, { signInUrl, agent, key }: Welcome): string[] {
  const question = JSON.stringify({ question: "Which database?", options: ["Postgres", "SQLite"] });
  return [
    "1. Sign in. This link works once:",
    `   ${signInUrl}`,
    qrCodeFor(signInUrl) ?? "   To answer on a phone, start with --host 0.0.0.0 or --public-url.",
    "2. Ask a question from another terminal. It waits 55 seconds for your answer; repeat it to wait on:",
    `   curl -s '${localUrl}/v1/asks?wait=55' -H 'Authorization: Bearer ${key}' -H 'Idempotency-Key: first-question' -d '${question}'`,
    `3. Keep the key of the agent "${agent.name}", for the CLI and the SDK. It is not shown again:`,
    `   export HOLDPOINT_URL=${localUrl} HOLDPOINT_KEY=${key}`,
  ];
}

function wayIn({ url, data, ownSetupToken }: Started): string {
  if (ownSetupToken) {
    return `To create the owner or sign in as the owner, enter HOLDPOINT_SETUP_TOKEN at ${url}/setup`;
  }
  const command = process.env.npm_command ? "npx holdpoint" : "holdpoint";
  return `For a fresh sign-in link, run: ${command} sign-in-link --data ${shellWord(data)}`;
}

function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

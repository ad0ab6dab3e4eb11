import type { Lag, Settings, SettingsInput, SettingsPreview } from "../contract/workspace.ts";
import type { Env } from "../env.ts";
import { recordsOf } from "../records/database.ts";
import { failingDestinations } from "../records/destinations.ts";
import { membersNotOn } from "../records/members.ts";
import { storedSettings, writeSettings } from "../records/settings.ts";
import { countPastRetention } from "../records/sweeps.ts";
import { requireAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { changesTo } from "../rules/changes.ts";
import { DAY, iso } from "../rules/time.ts";
import { workspaceOf } from "../stubs.ts";
import { administer, type Context } from "./context.ts";

export function readSettings({ actor, settings }: Context): Settings {
  requireWholeWorkspace(requireMember(actor, "read"));
  return settings;
}

export async function changeSettings(context: Context, change: SettingsInput): Promise<Settings> {
  requireAdmin(context.actor, "admin");
  const { env } = context;
  // The sweep is started before the write, so that a crash cannot leave retention set with no sweep going,
  // and again after it, so that the new setting applies at once.
  const sweep = async () => change.retentionDays && (await workspaceOf(env).sweep());
  await sweep();
  await administer(
    context,
    {
      type: "settings.changed",
      subject: "workspace",
      data: { ...change, changes: changesTo(context.settings, change) },
    },
    writeSettings(recordsOf(env), change),
  );
  await sweep();
  return { ...context.settings, ...change };
}

/** What a change would erase, and whom it would leave with no way to answer. It changes nothing. */
export async function previewSettings(
  { env, actor, settings }: Context,
  { retentionDays, doors }: SettingsInput,
): Promise<SettingsPreview> {
  requireAdmin(actor, "admin");
  const db = recordsOf(env);
  const shorter = retentionDays && retentionDays < (settings.retentionDays ?? Number.POSITIVE_INFINITY);
  // Every member can use the pages and the API. A chat must be paired, and MCP is for agents.
  const needsPairing = doors && !doors.includes("web") && !doors.includes("api");
  return {
    erases: shorter ? await countPastRetention(db, Date.now() - retentionDays * DAY) : null,
    lockedOut: needsPairing ? await membersNotOn(db, doors) : [],
  };
}

export function requireOverseer({ actor }: Context): void {
  requireWholeWorkspace(requireAdmin(actor, "read"));
}

/** The outboxes that have been failing for a while, and the webhooks, devices and chats that fail now. */
export async function listLags(context: Context): Promise<Lag[]> {
  requireOverseer(context);
  // The outboxes lag when D1 is down, so their report must not depend on it.
  const failing = await failingDestinations(recordsOf(context.env)).catch(() => []);
  const couriers = failing.map(({ id, channel, failingSince, lastError }) => ({
    source: "courier",
    destination: `${channel}:${id}`,
    since: iso(failingSince ?? 0),
    error: lastError ?? "",
  }));
  return [...(await workspaceOf(context.env).lagging()), ...couriers];
}

let caughtUp = false;

/** After a restore, has the sessions that nobody calls close their asks too. Once in each isolate is enough. */
export async function catchUpAfterRestore(env: Env): Promise<void> {
  if (caughtUp || !env.HOLDPOINT_RESTORED_AT) return;
  await workspaceOf(env).closeRestoredAsks();
  caughtUp = true;
}

/** The origins whose pages may frame an embed link, and call the API from a browser. */
export async function allowedOrigins(env: Env): Promise<string[]> {
  return (await storedSettings(recordsOf(env))).embedOrigins;
}

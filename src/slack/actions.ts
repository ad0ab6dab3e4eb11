import type { Context } from "../actions/context.ts";
import { listOwnDestinations, requireKeeper, viewDestination } from "../actions/destinations.ts";
import { changeBot, newPairingCode, removePairing } from "../chat/pairing.ts";
import { invalid, Problem } from "../contract/errors.ts";
import type {
  SlackInput,
  SlackManifest,
  SlackMode,
  SlackPairing,
  SlackPairingCommand,
  SlackStatus,
} from "../contract/slack.ts";
import { Door, type Page, type PageQuery } from "../contract/values.ts";
import { type Env, isSelfHosted } from "../env.ts";
import { recordsOf } from "../records/database.ts";
import type { Destination } from "../records/destinations.ts";
import { writeDoorsIfUnset } from "../records/settings.ts";
import { requireAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { type Account, COMMAND, readAccount, SLACK, sealed, writeAccount } from "./account.ts";
import { type SlackFailure, slackApi } from "./api.ts";
import { slackBotOf } from "./bot/stub.ts";
import { manifestOf } from "./manifest.ts";
import { placeOf } from "./wire.ts";

const DISCONNECTED: SlackStatus = { connected: false, team: null, mode: null, lastError: null };

export function refusalOf({ code, error }: SlackFailure, path: string, advice: string): Problem {
  return code === null
    ? new Problem("unavailable", `${error} Nothing was saved. Try again.`)
    : invalid(path, `${error} ${advice}`);
}

export async function requireAccount(env: Env): Promise<Account> {
  const account = await readAccount(env);
  if (account) return account;
  throw new Problem("not_found", "Slack is not connected. Ask an admin to connect it in Settings.");
}

async function checkedAccount({ env, origin }: Context, input: SlackInput): Promise<Account> {
  const { botToken, appToken, signingSecret = "" } = input;
  const me = await slackApi(env, botToken)("auth.test");
  if (!me.ok) throw refusalOf(me, "botToken", "Copy the Bot User OAuth Token again, from Install App.");
  const socket = appToken === undefined ? null : await slackApi(env, appToken)("apps.connections.open");
  if (socket && !socket.ok)
    throw refusalOf(socket, "appToken", "Give an app-level token with the connections:write scope.");
  const { team_id: teamId = "", team = teamId, user_id: botUserId = "" } = me.result;
  return {
    teamId,
    team,
    botUserId,
    mode: socket ? "socket" : "http",
    sealedToken: await sealed(env, botToken),
    sealedSecret: await sealed(env, appToken ?? signingSecret),
    origin,
  };
}

export async function connectSlack(context: Context, input: SlackInput): Promise<SlackStatus> {
  requireAdmin(context.actor, "admin");
  const { env } = context;
  const db = recordsOf(env);
  const account = await checkedAccount(context, input);
  const before = await readAccount(env);
  const { team, mode } = account;
  const sameBot = before?.teamId === account.teamId && before.botUserId === account.botUserId;
  await changeBot(context, SLACK, { connected: true, sameBot, data: { team, mode } }, [
    writeAccount(db, account),
    writeDoorsIfUnset(db, Door.options),
  ]);
  return { connected: true, team, mode, lastError: await slackBotOf(env).reconnect() };
}

export async function readSlack({ env, actor }: Context): Promise<SlackStatus> {
  requireWholeWorkspace(requireMember(actor, "read"));
  const account = await readAccount(env);
  if (!account) return DISCONNECTED;
  return {
    connected: true,
    team: account.team,
    mode: account.mode,
    lastError: await slackBotOf(env).lastError(),
  };
}

export async function disconnectSlack(context: Context): Promise<SlackStatus> {
  requireAdmin(context.actor, "admin");
  const { env } = context;
  const account = await readAccount(env);
  if (!account) return DISCONNECTED;
  const change = { connected: false, sameBot: false, data: { team: account.team } };
  await changeBot(context, SLACK, change, [writeAccount(recordsOf(env), null)]);
  await slackBotOf(env).reconnect();
  return DISCONNECTED;
}

/** Slack calls only a public HTTPS address, and on Cloudflare an open socket is billed for every second. */
export function readManifest({ env, actor, origin }: Context, chosen?: SlackMode): SlackManifest {
  requireWholeWorkspace(requireAdmin(actor, "read"));
  const mode = chosen ?? (isSelfHosted(env) ? "socket" : "http");
  return { mode, manifest: manifestOf(mode, origin) };
}

export async function newPairingCommand(context: Context): Promise<SlackPairingCommand> {
  requireKeeper(context);
  await requireAccount(context.env);
  const { code, expiresAt } = await newPairingCode(context, SLACK, slackBotOf(context.env));
  return { command: `${COMMAND} pair ${code}`, expiresAt };
}

function viewPairing(destination: Destination): SlackPairing {
  return { ...viewDestination(destination), user: placeOf(destination).name };
}

export function listSlackPairings(context: Context, query: PageQuery): Promise<Page<SlackPairing>> {
  return listOwnDestinations(context, SLACK.name, query, viewPairing);
}

export async function unpairSlack(context: Context, id: string): Promise<SlackPairing> {
  return viewPairing(await removePairing(context, SLACK, id));
}

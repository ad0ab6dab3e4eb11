import { seal, unseal } from "../auth/sealing.ts";
import type { Service } from "../chat/service.ts";
import type { SlackMode } from "../contract/slack.ts";
import type { Env } from "../env.ts";
import { type Records, recordsOf, type Write } from "../records/database.ts";
import { readValue, writeOrDeleteValue } from "../records/settings.ts";
import { GROUP_CHANNEL } from "../rules/subscription.ts";
import { type SlackApi, slackApi } from "./api.ts";

export const SLACK: Service = { name: "slack", idPrefix: "slp", channels: ["slack", GROUP_CHANNEL] };

export const COMMAND = "/holdpoint";
export const COMMANDS_PATH = "/slack/commands";
export const INTERACTIONS_PATH = "/slack/interactions";

const KEY = "app";

/** The workspace's Slack app. */
export interface Account {
  teamId: string;
  team: string;
  botUserId: string;
  mode: SlackMode;
  sealedToken: string;
  /** The signing secret for HTTP, or the app-level token for Socket Mode. */
  sealedSecret: string;
  /** Where the admin who connected it reached the server. */
  origin: string;
}

export function readAccount(env: Env): Promise<Account | null> {
  return readValue<Account>(recordsOf(env), SLACK.name, KEY);
}

export function writeAccount(db: Records, account: Account | null): Write {
  return writeOrDeleteValue(db, SLACK.name, KEY, account);
}

export const sealed = (env: Env, value: string): Promise<string> => seal(env, SLACK.name, value);
export const unsealed = (env: Env, value: string): Promise<string> => unseal(env, SLACK.name, value);

export async function apiOf(env: Env, { sealedToken }: Account): Promise<SlackApi> {
  return slackApi(env, await unsealed(env, sealedToken));
}

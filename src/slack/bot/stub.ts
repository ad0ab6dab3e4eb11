import type { Env } from "../../env.ts";
import { type Remote, remote } from "../../storage/remote.ts";
import type { SlackObject } from "./object.ts";

export function slackBotOf(env: Env): Remote<SlackObject> {
  return remote<SlackObject>(env.SLACK, "bot");
}

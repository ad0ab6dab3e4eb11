import type { ManifestParams } from "slack-web-api-client";
import type { SlackMode } from "../contract/slack.ts";
import { COMMAND, COMMANDS_PATH, INTERACTIONS_PATH } from "./account.ts";

/** What Slack's "From a manifest" takes. The app can write, and can read no message. */
export function manifestOf(mode: SlackMode, origin: string) {
  const http = mode === "http";
  return {
    display_information: { name: "Holdpoint", description: "Where an AI agent stops and a person decides." },
    features: {
      app_home: { messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      bot_user: { display_name: "Holdpoint", always_online: true },
      slash_commands: [
        {
          command: COMMAND,
          description: "Pair with Holdpoint, or see what is waiting",
          usage_hint: "pair CODE | open | unpair",
          should_escape: false,
          ...(http && { url: origin + COMMANDS_PATH }),
        },
      ],
    },
    oauth_config: { scopes: { bot: ["chat:write", "commands"] } },
    settings: {
      interactivity: { is_enabled: true, ...(http && { request_url: origin + INTERACTIONS_PATH }) },
      socket_mode_enabled: !http,
      token_rotation_enabled: false,
    },
  } satisfies ManifestParams;
}

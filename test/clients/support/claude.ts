import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { sendEvents, textOf } from "./model.ts";
import { writeFile } from "./project.ts";

const KEY = "made-up-key-for-a-scripted-model";

const newInput = ({ messages }) =>
  messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);

function blocksOf({ text, calls }) {
  if (!calls)
    return [
      [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ],
    ];
  return calls.map(({ name, input }) => [
    { type: "tool_use", id: `toolu_${randomUUID().replaceAll("-", "")}`, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(input) },
  ]);
}

export const claude = {
  name: "claude",

  wire: {
    isTurn: (url, body) =>
      !url.includes("count_tokens") &&
      body.tools?.length > 0 &&
      !textOf(newInput(body)).includes("SUGGESTION MODE"),
    newInput,
    send(response, reply, { model }, url) {
      if (url.includes("count_tokens")) return response.end('{"input_tokens": 1}');
      const usage = { input_tokens: 1, output_tokens: 1 };
      const message = {
        id: `msg_${randomUUID()}`,
        type: "message",
        role: "assistant",
        model,
        content: [],
        usage,
      };
      sendEvents(response, [
        { type: "message_start", message },
        ...blocksOf(reply).flatMap(([content_block, delta], index) => [
          { type: "content_block_start", index, content_block },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ]),
        { type: "message_delta", delta: { stop_reason: reply.calls ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      ]);
    },
  },

  /** Writes its settings in the scratch home, and gives its variables. */
  configure({ home, cwd, modelUrl }) {
    writeFile(join(home, ".claude.json"), {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
      projects: { [cwd]: { hasTrustDialogAccepted: true, enabledMcpjsonServers: ["holdpoint"] } },
    });
    mkdirSync(join(home, "tmp"));
    return {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_TMPDIR: join(home, "tmp"),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
    };
  },

  ready: (terminal) => terminal.shows(/for shortcuts|mode on/),
};

/** Flags under which Claude Code asks before it runs a command. */
export const MANUAL = ["--permission-mode", "manual"];

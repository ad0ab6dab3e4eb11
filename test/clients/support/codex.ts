import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { sendEvents } from "./model.ts";
import { writeFile } from "./project.ts";

const isFromModel = ({ type, role }) => role === "assistant" || type === "function_call";

function itemsOf({ text, calls }) {
  if (!calls)
    return [
      {
        type: "message",
        role: "assistant",
        id: `msg_${randomUUID()}`,
        content: [{ type: "output_text", text }],
      },
    ];
  return calls.map(({ input, ...named }) => ({
    type: "function_call",
    call_id: `call_${randomUUID()}`,
    arguments: JSON.stringify(input),
    ...named,
  }));
}

export const codex = {
  name: "codex",

  wire: {
    isTurn: (_url, body) => body.tools?.length > 0 && !body.text?.format,
    newInput: ({ input }) => input.slice(input.findLastIndex(isFromModel) + 1),
    send(response, reply) {
      const id = `resp_${randomUUID()}`;
      const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
      sendEvents(response, [
        { type: "response.created", response: { id } },
        ...itemsOf(reply).map((item) => ({ type: "response.output_item.done", item })),
        { type: "response.completed", response: { id, usage } },
      ]);
    },
  },

  /** Writes its settings in the scratch home, and gives its variables. */
  configure({ home, cwd, modelUrl }) {
    const scripted = {
      name: "Scripted",
      base_url: `${modelUrl}/v1`,
      wire_api: "responses",
      env_key: "SCRIPTED_KEY",
    };
    const config = {
      model: "scripted",
      model_provider: "scripted",
      approval_policy: "on-request",
      check_for_update_on_startup: false,
      disable_paste_burst: true,
      analytics: { enabled: false },
      model_providers: { scripted },
      projects: { [cwd]: { trust_level: "trusted" } },
    };
    writeFile(join(home, ".codex/config.toml"), stringify(config));
    return { SCRIPTED_KEY: "made-up-key" };
  },

  /** Trusts the hooks, as a person must the first time. */
  async ready(terminal) {
    await terminal.shows(/Trust all and continue|scripted \w+ ·/);
    if (terminal.screen().includes("Trust all")) {
      terminal.press("2");
      await terminal.shows("› 2. Trust all");
      terminal.press("Enter");
    }
    await terminal.shows(/scripted \w+ ·/);
  },
};

/** By default Codex copies itself into the home, 400 MB, and runs as a daemon that outlives its terminal. */
export const NO_DAEMON = ["--no-daemon"];

/** The arguments of an `exec_command` that Codex must get leave for. */
export const escalated = (cmd) => ({
  cmd,
  sandbox_permissions: "require_escalated",
  justification: "To write",
});

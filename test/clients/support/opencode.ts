import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { writeFile } from "./project.ts";

export const opencode = {
  name: "opencode",

  wire: {
    isTurn: (_url, body) => body.tools?.length > 0,
    newInput: ({ messages }) =>
      messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1),
    send(response, { text, calls }) {
      const tool_calls = calls?.map(({ name, input }, index) => ({
        index,
        id: `call_${randomUUID()}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      }));
      const choices = [
        { delta: { role: "assistant", content: text, tool_calls } },
        { delta: {}, finish_reason: calls ? "tool_calls" : "stop" },
      ];
      const chunks = choices.map((choice) => JSON.stringify({ choices: [{ index: 0, ...choice }] }));
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end([...chunks, "[DONE]"].map((chunk) => `data: ${chunk}\n\n`).join(""));
    },
  },

  /** Writes its settings in the scratch home, and gives its variables. */
  configure({ home, modelUrl }) {
    const scripted = {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: `${modelUrl}/v1`, apiKey: "made-up-key" },
      models: { scripted: { name: "Scripted", tool_call: true } },
    };
    writeFile(join(home, ".config/opencode/opencode.json"), {
      model: "scripted/scripted",
      provider: { scripted },
      permission: { bash: { "*": "ask", pwd: "allow" }, edit: "ask" },
      snapshot: false,
    });
    return {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      // It installs its plugin types before it loads a plugin, and would retry for a minute.
      npm_config_offline: "true",
      npm_config_fetch_retries: "0",
    };
  },

  ready: (terminal) => terminal.shows(/Ask anything.*Scripted/s),
};

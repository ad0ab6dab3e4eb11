import { join } from "node:path";
import { writeFile } from "./project.ts";

export const gemini = {
  name: "gemini",

  wire: {
    isTurn: (url, body) => url.includes("streamGenerateContent") && body.tools?.length > 0,
    newInput: ({ contents }) => contents.slice(contents.findLastIndex(({ role }) => role === "model") + 1),
    send(response, { text, calls }, _body, url) {
      const parts = calls?.map(({ name, input }) => ({ functionCall: { name, args: input } })) ?? [{ text }];
      const reply = JSON.stringify({
        candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
        usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
        totalTokens: 1,
      });
      const streams = url.includes("alt=sse");
      response.writeHead(200, { "content-type": streams ? "text/event-stream" : "application/json" });
      response.end(streams ? `data: ${reply}\n\n` : reply);
    },
  },

  /** Writes its settings in the scratch home, and gives its variables. */
  configure({ home, cwd, modelUrl }) {
    writeFile(join(home, ".gemini/settings.json"), {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      model: { name: "gemini-2.5-pro" },
      tools: { useRipgrep: false },
      ui: { showSpinner: false },
    });
    writeFile(join(home, ".gemini/trustedFolders.json"), { [cwd]: "TRUST_FOLDER" });
    return {
      GOOGLE_GEMINI_BASE_URL: modelUrl,
      GEMINI_API_KEY: "made-up-key",
      GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(home, "system/settings.json"),
    };
  },

  // An Enter within 30 ms of a letter is a line break to it, unless another key comes between.
  sendKeys: ["End", "Enter"],

  ready: (terminal) => terminal.shows("Type your message"),
};

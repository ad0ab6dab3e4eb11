import manifest from "../../../package.json" with { type: "json" };

interface Step {
  hint: string;
  text: string;
}

export interface Setup extends Step {
  title: string;
  /** What must be installed first. */
  install?: Step;
}

const TARBALL = `${manifest.name}-${manifest.version}.tgz`;

const INSTALL_COMMAND = {
  hint: "If the holdpoint command is not installed, run this once in Holdpoint's checkout:",
  text: `npm pack && npm install --global ./${TARBALL}`,
};

const INSTALL_PACKAGE = {
  hint: "Run npm pack in Holdpoint's checkout, then install the file that it makes in your project:",
  text: `npm install path/to/${TARBALL}`,
};

/** Ways to connect an agent. Each stands alone, so that none needs another. */
export function setups(origin: string, key: string): Setup[] {
  const exports = `export HOLDPOINT_URL=${origin}\nexport HOLDPOINT_KEY=${key}\n`;
  const connect = (title: string, host: string, hint: string) => ({
    title,
    hint: `Run it in the project's folder, then restart ${title}. ${hint}`,
    install: INSTALL_COMMAND,
    text: `${exports}holdpoint connect ${host}`,
  });
  const mcp = { type: "http", url: `${origin}/mcp`, headers: { Authorization: `Bearer ${key}` } };
  return [
    {
      title: "curl",
      hint: "Asks, and waits up to 55 seconds for your answer in the inbox.",
      text: [
        `curl '${origin}/v1/asks?wait=55' \\`,
        `  -H 'Authorization: Bearer ${key}' \\`,
        `  -d '{"question": "Ship it?", "options": ["Yes", "No"]}'`,
      ].join("\n"),
    },
    connect("Claude Code", "claude", "Its questions and permission prompts come here."),
    connect("Codex", "codex", "Its questions and permission prompts come here."),
    connect("Gemini CLI", "gemini", "Its questions come here, and under --yolo its calls wait for you."),
    connect("OpenCode", "opencode", "Its questions and permission prompts come here."),
    connect("Cursor", "cursor", "It gets tools for asking you."),
    {
      title: "Command line",
      hint: "For scripts. It waits as long as it takes, and prints the answer.",
      install: INSTALL_COMMAND,
      text: `${exports}holdpoint ask "Ship it?" --option Yes --option No`,
    },
    {
      title: "TypeScript SDK",
      hint: "In real code, leave the options out and set HOLDPOINT_URL and HOLDPOINT_KEY.",
      install: INSTALL_PACKAGE,
      text: [
        'import { Holdpoint } from "holdpoint";',
        "",
        `const holdpoint = new Holdpoint({\n  url: "${origin}",\n  key: "${key}",\n});`,
        'const result = await holdpoint.ask({ question: "Ship it?", options: ["Yes", "No"] });',
        "console.log(result.summary);",
        "await result.confirm();",
      ].join("\n"),
    },
    {
      title: "Any MCP client",
      hint: "Add this to the client's list of servers.",
      text: JSON.stringify({ mcpServers: { holdpoint: mcp } }, null, 2),
    },
  ];
}

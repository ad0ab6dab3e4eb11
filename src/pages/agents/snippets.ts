export interface Setup {
  title: string;
  hint: string;
  text: string;
}

/** Ways to connect an agent. Each stands alone, so that one paste is enough. */
export function setups(origin: string, key: string): Setup[] {
  const exports = `export HOLDPOINT_URL=${origin}\nexport HOLDPOINT_KEY=${key}\n`;
  const connect = (title: string, host: string, hint: string) => ({
    title,
    hint: `Run it in the project's folder, then restart ${title}. ${hint}`,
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
    connect("Cursor", "cursor", "It gets tools for asking you."),
    {
      title: "Command line",
      hint: "For scripts. It waits as long as it takes, and prints the answer.",
      text: `${exports}holdpoint ask "Ship it?" --option Yes --option No`,
    },
    {
      title: "TypeScript SDK",
      hint: "In real code, leave the options out and set HOLDPOINT_URL and HOLDPOINT_KEY.",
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

import { LinkButton, Snippet } from "../ui/button.tsx";
import { Panel } from "../ui/panel.tsx";

/** What an inbox shows until its first ask. */
export function FirstAgent({ origin }: { origin: string }) {
  const curl = [
    `curl '${origin}/v1/asks?wait=55'`,
    '-H "Authorization: Bearer $HOLDPOINT_KEY"',
    `-d '{"question": "Which database?", "options": ["Postgres", "SQLite"]}'`,
  ];
  return (
    <Panel>
      <h2 class="prompt">Connect your first agent</h2>
      <ol class="first-steps">
        <li>
          <p class="label">Get a key</p>
          <p class="muted">
            Add an agent, and put its key in <code>HOLDPOINT_KEY</code>. If you ran{" "}
            <code>holdpoint serve</code>, it has printed one.
          </p>
          <LinkButton href="/agents" tone="primary">
            Add an agent
          </LinkButton>
        </li>
        <li>
          <p class="label">Ask a question</p>
          <p class="muted">It appears here at once, and the command waits for your answer.</p>
          <Snippet label="the curl command" text={curl.join(" \\\n  ")} />
        </li>
        <li>
          <p class="label">Plug in a real agent</p>
          <p class="muted">Its page has the set-up for Claude Code, Codex, Cursor, MCP and the SDK.</p>
        </li>
      </ol>
    </Panel>
  );
}

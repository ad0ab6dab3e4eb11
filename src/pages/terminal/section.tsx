import { hasTerminal } from "../../actions/terminal.ts";
import type { Session } from "../../contract/session.ts";
import { assetUrl } from "../assets.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Section } from "../ui/panel.tsx";
import type { WebContext } from "../web.ts";

const KEYS = [
  { name: "Esc" },
  { name: "Tab" },
  { name: "Ctrl-C" },
  { name: "Enter" },
  { name: "Left", sign: "←" },
  { name: "Up", sign: "↑" },
  { name: "Down", sign: "↓" },
  { name: "Right", sign: "→" },
];

function Controls() {
  return (
    <fieldset class="terminal-controls" aria-label="Type in the terminal" disabled hidden>
      <div class="terminal-keys">
        {KEYS.map(({ name, sign }) => (
          <Button type="button" data-terminal-key={name} aria-label={name}>
            {sign ?? name}
          </Button>
        ))}
      </div>
      <div class="terminal-line">
        <Field
          label="Line to type"
          hideLabel
          placeholder="Type a line"
          autocomplete="off"
          autocapitalize="off"
          autocorrect="off"
          spellcheck={false}
          enterkeyhint="send"
        />
        <Button type="button" tone="primary" data-send>
          Send line
        </Button>
      </div>
    </fieldset>
  );
}

/** A session's live terminal, with the script that no other page loads. An embed link does not reach it. */
export async function terminalSection(c: WebContext, session: Session) {
  if (c.var.frame || !(await hasTerminal(c.var.context, session))) return null;
  const zoom = (
    <Button type="button" tone="quiet" data-zoom aria-pressed="false">
      Larger text
    </Button>
  );
  return (
    <div id="terminal" data-path={`/sessions/${session.id}/terminal`}>
      <link rel="stylesheet" href={assetUrl("terminal.css")} />
      <Section title="Terminal" aside={zoom}>
        <div class="terminal-window">
          <div class="terminal-screen" />
        </div>
        <p class="hint" role="status">
          Connecting…
        </p>
        <Controls />
      </Section>
      <script defer src={assetUrl("terminal.js")} />
    </div>
  );
}

import type { Ask, AskOf } from "../../contract/ask.ts";
import { Code, Exact, Markdown, Written } from "../text/prose.tsx";
import { Badge } from "../ui/badge.tsx";
import { Live } from "../ui/panel.tsx";
import { Call } from "./call.tsx";
import { Prompt } from "./questions.tsx";

/** What the agent says of itself, set apart so that it cannot pass for something Holdpoint checked. */
function OwnWords({ label, text }: { label: string; text: string }) {
  return (
    <figure class="own-words">
      <figcaption class="hint">{label}, in the agent’s own words</figcaption>
      <blockquote dir="auto">
        <Written text={text} />
      </blockquote>
    </figure>
  );
}

function Work({ work: { branch, saved } }: AskOf<"assist">) {
  return (
    <p class="cluster hint">
      {saved === null && <Badge>Not known whether the work was saved</Badge>}
      {saved === true && <Badge tone="good">Work saved</Badge>}
      {saved === false && <Badge tone="danger">Work not saved</Badge>}
      {branch && (
        <span>
          Branch <Exact text={branch} />
        </span>
      )}
    </p>
  );
}

function Assist({ ask }: { ask: AskOf<"assist"> }) {
  return (
    <>
      <h2 class="prompt">Stuck, and needs your help</h2>
      <OwnWords label="What it needs" text={ask.needs} />
      <OwnWords label="What that unblocks" text={ask.unblocks} />
      {ask.tried.map(({ command, exitCode, output }) => (
        <div class="tried">
          <p class="cluster hint">
            It tried <Badge tone={exitCode === 0 ? "good" : "danger"}>Exit code {exitCode}</Badge>
          </p>
          <Code text={command} kind="command" />
          {output.trim() && <Code text={withoutTerminalCodes(output)} />}
        </div>
      ))}
      <Live id={`${ask.id}-work`}>
        <Work {...ask} />
      </Live>
    </>
  );
}

/** Output is read, not approved, so its colours and carriage returns are only noise. */
export function withoutTerminalCodes(output: string): string {
  return output
    .replace(/(?!\s)\p{Cc}\[[\d;?]*[a-z]/giu, "")
    .replace(/\r\n?/g, "\n")
    .trimEnd();
}

/** What was asked, for reading. Questions that can be answered are laid out by their form instead. */
export function Request({ ask }: { ask: Ask }) {
  switch (ask.kind) {
    case "question":
      return (
        <>
          {ask.questions.map(({ question, options }) => (
            <div class="prose">
              <Prompt text={question} />
              {options.length > 0 && (
                <ul>
                  {options.map(({ label, description }) => (
                    <li dir="auto">
                      {label} {description && <span class="muted">· {description}</span>}
                    </li>
                  ))}
                </ul>
              )}
            </div>
          ))}
        </>
      );
    case "approval":
      return (
        <>
          <h2 class="prompt">
            Allow <Exact text={ask.tool.name} />?
          </h2>
          <Call args={ask.tool.arguments} />
        </>
      );
    case "assist":
      return <Assist ask={ask} />;
    case "secret":
      return (
        <>
          <h2 class="prompt">
            Provide <Exact text={ask.name} />?
          </h2>
          <OwnWords label="What it is for" text={ask.needs} />
        </>
      );
    case "note":
      return <Markdown text={ask.text} />;
  }
}

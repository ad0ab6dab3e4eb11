import type { Ask } from "../../contract/ask.ts";
import type { Section, Step } from "../../rules/card/sections.ts";
import { Code, Exact, Markdown, Plain, Written } from "../text/prose.tsx";
import { Badge } from "../ui/badge.tsx";
import { Disclosure, Live } from "../ui/panel.tsx";
import { Call } from "./call.tsx";
import type { CardProps } from "./card-form.tsx";
import { Prompt } from "./questions.tsx";

function Part({ section, ask }: { section: Section; ask: Ask }) {
  switch (section.type) {
    case "markdown":
      return <Markdown text={section.text} />;
    case "heading":
      return (
        <h2 class="prompt">
          {section.before}
          {section.name && <Exact text={section.name} />}
          {section.after}
        </h2>
      );
    case "quote":
      return (
        <figure class="own-words">
          <figcaption class="hint">{section.label}</figcaption>
          <blockquote dir="auto">
            <Written text={section.text} />
          </blockquote>
        </figure>
      );
    case "workplace":
      return (
        <p class="cluster hint">
          {section.parts.map(({ label, text }) => (
            <span>
              {label} <Exact text={text} />
            </span>
          ))}
        </p>
      );
    case "folded":
      return (
        <Disclosure summary={section.label}>
          <div class="own-words">
            <blockquote dir="auto">
              <Written text={section.text} />
            </blockquote>
          </div>
        </Disclosure>
      );
    case "call":
      return <Call args={section.arguments} tool={ask.kind === "approval" ? ask.tool.name : undefined} />;
    case "tried":
      return (
        <div class="tried">
          <p class="cluster hint">
            {section.label} <Badge tone={section.tone}>{section.result}</Badge>
          </p>
          <Code text={section.command} kind="command" />
          {section.output && <Code text={section.output} />}
        </div>
      );
    case "work":
      return (
        <Live id={`${ask.id}-work`}>
          <p class="cluster hint">
            <Badge tone={section.tone}>{section.text}</Badge>
            {section.branch && (
              <span>
                {section.branchLabel} <Exact text={section.branch} />
              </span>
            )}
          </p>
        </Live>
      );
  }
}

function Asked({ question, options }: Step) {
  return (
    <div class="prose">
      <Prompt text={question} />
      {options.length > 0 && (
        <ul>
          {options.map(({ label, description }) => (
            <li dir="auto">
              <Plain text={label} />{" "}
              {description && (
                <span class="muted">
                  · <Plain text={description} />
                </span>
              )}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

/** What was asked, for reading. Questions that can be answered are laid out by their form instead. */
export function Request({ ask, card, withoutSteps }: CardProps & { withoutSteps?: boolean }) {
  return (
    <>
      {card.sections.map((section) => (
        <Part section={section} ask={ask} />
      ))}
      {!withoutSteps && card.steps.map((step) => <Asked {...step} />)}
    </>
  );
}

import type { Section } from "../rules/card/sections.ts";
import { useHoldpoint } from "./context.ts";
import { Answers, Badge, Fold, Hint, Prompt } from "./controls.tsx";
import { Fragment } from "./react.ts";
import { Code, Exact } from "./text.tsx";
import type { CardState } from "./use-card.ts";

function Part({ section }: { section: Section }) {
  const { Markdown, Call } = useHoldpoint();
  switch (section.type) {
    case "markdown":
      return <Markdown text={section.text} />;
    case "heading":
      return (
        <p className="hp-prompt">
          {section.before}
          {section.name && <Exact text={section.name} />}
          {section.after}
        </p>
      );
    case "quote":
      return <Answers said={[section]} />;
    case "workplace":
      return <Hint>{section.parts.map(({ label, text }) => `${label} ${text}`).join(" · ")}</Hint>;
    case "folded":
      return <Fold label={section.label}>{section.text}</Fold>;
    case "call":
      return <Call args={section.arguments} />;
    case "tried":
      return (
        <>
          <Hint>
            {section.label} <Badge tone={section.tone}>{section.result}</Badge>
          </Hint>
          <Code text={section.command} />
          {section.output && <Code text={section.output} />}
        </>
      );
    case "work":
      return (
        <Hint>
          <Badge tone={section.tone}>{section.text}</Badge>{" "}
          {section.branch && `${section.branchLabel} ${section.branch}`}
        </Hint>
      );
  }
}

/** What was asked, for reading. Questions that can be answered are laid out by the stepper instead. */
export const Request = ({ card, withoutSteps }: Pick<CardState, "card"> & { withoutSteps?: boolean }) => (
  <>
    {card.sections.map((section, index) => (
      <Part key={index} section={section} />
    ))}
    {!withoutSteps &&
      card.steps.map(({ id, question, options }) => (
        <Fragment key={id}>
          <Prompt text={question} />
          <Hint>{options.map(({ label }) => label).join(" · ")}</Hint>
        </Fragment>
      ))}
  </>
);

import { actionNamed } from "../rules/card/card.ts";
import { answerFrom, stillUnanswered } from "../rules/card/form.ts";
import { answerText } from "../rules/card/outcome.ts";
import type { Step } from "../rules/card/sections.ts";
import { fill } from "../rules/card/words.ts";
import { useHoldpoint } from "./context.ts";
import { ActionButton, Actions, Answers, Badge, Fold, Hint, Prompt, TextBox } from "./controls.tsx";
import { useId, useRef, useState } from "./react.ts";
import { Written } from "./text.tsx";
import type { CardState } from "./use-card.ts";

function Question({ state, step, index }: { state: CardState; step: Step; index: number }) {
  const { words } = useHoldpoint();
  const group = useId();
  const { type, options, header, position } = step;
  const name = `pick-${index}`;
  const picks = state.draft.getAll(name);

  function choice(value: string, label: string, description?: string, recommended?: boolean) {
    const checked = picks.includes(value);
    // Skipping a question and answering it rule each other out.
    const kept =
      type === "multi" && value !== "skip" ? picks.filter((one) => one !== value && one !== "skip") : [];
    return (
      <label key={value} className="hp-choice">
        <input
          type={type === "single" ? "radio" : "checkbox"}
          name={group}
          checked={checked}
          onChange={() => state.write(name, ...kept, ...(checked ? [] : [value]))}
        />
        <span>
          <Written text={label} /> {recommended && <Badge tone="info">{words["step.recommended"]}</Badge>}
          {description && (
            <small>
              <Written text={description} />
            </small>
          )}
        </span>
      </label>
    );
  }

  return (
    <fieldset className="hp-stack" aria-label={step.question}>
      <Hint>
        {[position, header, type === "multi" && words["step.chooseAny"]].filter(Boolean).join(" · ")}
      </Hint>
      <Prompt text={step.question} />
      {options.map((option, at) => choice(`${at}`, option.label, option.description, option.recommended))}
      {type !== "text" && step.takesText && choice("other", words["step.other"])}
      {(type === "text" ? !picks.includes("skip") : picks.includes("other")) && (
        <TextBox state={state} name={`text-${index}`} label={words["step.text"]} />
      )}
      {position && step.skippable && choice("skip", words["step.skip"])}
    </fieldset>
  );
}

/** An ask's questions, one at a time. Several end in a review. */
export function Stepper(state: CardState) {
  const { words, Button, Notice } = useHoldpoint();
  const { card, draft } = state;
  const { steps } = card;
  const [tried, setTried] = useState(false);
  const page = useRef<HTMLDivElement>(null);
  const at = Number(draft.get("step"));
  const step = steps[at];
  const last = steps.length === 1 || !step;
  const [answer, skip] = [actionNamed(card, "answer"), actionNamed(card, "skip")];

  const answers = steps.map((question, index) => {
    const { selected, text, skipped } = answerFrom(draft, question, index);
    const labels = question.options.flatMap(({ id, label }) => (selected?.includes(id) ? label : []));
    return answerText({ labels, text: text ?? "", skipped: !!skipped }, words);
  });
  const missing = answers.flatMap((text, index) => (text ? [] : index + 1));

  const goTo = (index: number, label: string, tone?: "primary", name?: string) => (
    <Button
      type="button"
      tone={tone}
      aria-label={name}
      onClick={() => {
        state.write("step", `${index}`);
        page.current?.focus();
      }}
    >
      {label}
    </Button>
  );

  return (
    <div ref={page} className="hp-stack" tabIndex={-1}>
      {step ? (
        <Question key={at} state={state} step={step} index={at} />
      ) : (
        <>
          <Prompt text={words["step.review"]} />
          {steps.map(({ id, question }, index) => (
            <div key={id} className="hp-row">
              <Answers said={[{ label: question, text: answers[index] || words["step.unanswered"] }]} />
              {goTo(
                index,
                words["step.edit"],
                undefined,
                fill(words["step.editNumber"], { number: index + 1 }),
              )}
            </div>
          ))}
        </>
      )}
      {last && (
        <Fold label={words["answer.addComment"]} open={draft.has("comment")}>
          <TextBox state={state} name="comment" label={words["answer.comment"]} />
        </Fold>
      )}
      {last && tried && missing.length > 0 && (
        <div role="alert">
          <Notice tone="warn">{stillUnanswered(missing, steps.length, words)}</Notice>
        </div>
      )}
      <Actions>
        {!last && goTo(at + 1, words["step.next"], "primary")}
        {last && answer && (
          <ActionButton
            state={missing.length > 0 ? { ...state, act: async () => setTried(true) } : state}
            action={answer}
          />
        )}
        {at > 0 && goTo(at - 1, words["step.back"])}
        {at === 0 && skip && <ActionButton state={state} action={skip} />}
      </Actions>
    </div>
  );
}

import { actionNamed } from "../../rules/card/card.ts";
import { clip } from "../../rules/card/headline.ts";
import type { Step } from "../../rules/card/sections.ts";
import { fill, WORDS } from "../../rules/card/words.ts";
import { Written } from "../text/prose.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, classes } from "../ui/button.tsx";
import { Choice, TextArea } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { useBudget } from "../web.ts";
import { Alike } from "./alike.tsx";
import { ActionButton, CardForm, type CardProps, Line } from "./card-form.tsx";

/** Past this length a question is a paragraph, which is tiring to read in bold. */
const HEADING_CHARS = 160;
/** The markup of one option. Every option is drawn, so all of them are paid for before any text. */
const OPTION_BYTES = 260;

export function Prompt({ text }: { text: string }) {
  return (
    <h2 class={classes("prompt", text.length > HEADING_CHARS && "long")} dir="auto">
      <Written text={text} />
    </h2>
  );
}

/** Fields are named by position, so no id of the agent's has to survive a form. */
function Question({ typed, question, index }: Pick<CardProps, "typed"> & { question: Step; index: number }) {
  const { type, options, header } = question;
  const pick = (value: string) => ({
    type: type === "single" ? ("radio" as const) : ("checkbox" as const),
    name: `pick-${index}`,
    value,
    checked: typed?.has(`pick-${index}`, value),
  });
  const eyebrow = [question.position, type === "multi" && WORDS["step.chooseAny"]];
  return (
    <fieldset class="step" tabindex={-1}>
      <legend>
        {(header || eyebrow.some(Boolean)) && (
          <span class="cluster hint">
            {header && (
              <Badge tone="info">
                <bdi>{header}</bdi>
              </Badge>
            )}
            {eyebrow.filter(Boolean).join(" · ")}
          </span>
        )}
        <Prompt text={question.question} />
      </legend>
      {options.map(({ label, description, recommended }, position) => (
        <Choice
          {...pick(String(position))}
          label={<Written text={label} />}
          hint={description && <Written text={description} />}
          mark={recommended && <Badge tone="warn">{WORDS["step.recommended"]}</Badge>}
        />
      ))}
      {type !== "text" && question.allowOther && <Choice {...pick("other")} label={WORDS["step.other"]} />}
      {question.takesText && (
        <TextArea
          label={WORDS["step.text"]}
          placeholder={WORDS["step.text"]}
          hideLabel
          name={`text-${index}`}
          value={typed?.get(`text-${index}`) ?? undefined}
        />
      )}
      {question.position && question.skippable && <Choice {...pick("skip")} label={WORDS["step.skip"]} />}
    </fieldset>
  );
}

/** The stepper's last page. The script fills it in; without one, every question is simply on show. */
function Review({ questions }: { questions: Step[] }) {
  return (
    <div class="step review" tabindex={-1} hidden>
      <h2 class="prompt">{WORDS["step.review"]}</h2>
      {questions.map(({ question }, index) => (
        <div class="review-row">
          <div>
            <p class="hint" dir="auto">
              <Written text={clip(question)} />
            </p>
            <p class="label written" dir="auto" data-answer />
          </div>
          <Button
            type="button"
            tone="quiet"
            data-go={index}
            aria-label={fill(WORDS["step.editNumber"], { number: index + 1 })}
          >
            {WORDS["step.edit"]}
          </Button>
        </div>
      ))}
    </div>
  );
}

export function QuestionForm({ ask, card, typed, alike }: CardProps) {
  const [answer, skip] = [actionNamed(card, "answer"), actionNamed(card, "skip")];
  const several = card.steps.length > 1;
  useBudget().bytes -= card.steps.flatMap(({ options }) => options).length * OPTION_BYTES;
  return (
    <CardForm ask={ask} to="answer" draft="answer">
      {several && (
        <div class="progress" hidden>
          {card.steps.map(() => (
            <i />
          ))}
        </div>
      )}
      {card.steps.map((question, index) => (
        <Question {...{ typed, question, index }} />
      ))}
      {several && <Review questions={card.steps} />}
      <div class="afterword">
        <Alike {...{ ask, card, typed, alike }} />
        <Disclosure summary={WORDS["answer.addComment"]} open={Boolean(typed?.get("comment"))}>
          <Line name="comment" label={WORDS["answer.comment"]} typed={typed} />
        </Disclosure>
        <p class="hint" id={`${ask.id}-why`} data-why />
      </div>
      <Actions>
        {/* First, because Enter presses a form's first button, and that must never be Skip. */}
        {answer && <ActionButton action={answer} describedBy={`${ask.id}-why`} />}
        {several && (
          <>
            <Button type="button" tone="primary" data-go="next" hidden>
              {WORDS["step.next"]}
            </Button>
            <Button type="button" data-go="back" hidden>
              {WORDS["step.back"]}
            </Button>
          </>
        )}
        {skip && <ActionButton action={skip} />}
      </Actions>
    </CardForm>
  );
}

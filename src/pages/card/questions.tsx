import type { AskOf } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import { clip, Written } from "../text/prose.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, classes } from "../ui/button.tsx";
import { Choice, TextArea } from "../ui/field.tsx";
import { Actions } from "../ui/form.tsx";
import { Disclosure } from "../ui/panel.tsx";
import { CardForm, type CardProps, Line } from "./card-form.tsx";

type Props = CardProps<AskOf<"question">>;

/** Past this length a question is a paragraph, which is tiring to read in bold. */
const HEADING_CHARS = 160;

export function Prompt({ text }: { text: string }) {
  return (
    <h2 class={classes("prompt", text.length > HEADING_CHARS && "long")} dir="auto">
      <Written text={text} />
    </h2>
  );
}

/** Fields are named by position, so no id of the agent's has to survive a form. */
function Step({ ask, typed, question, index }: Props & { question: Question; index: number }) {
  const { type, options, header } = question;
  const several = ask.questions.length > 1;
  const pick = (value: string) => ({
    type: type === "single" ? ("radio" as const) : ("checkbox" as const),
    name: `pick-${index}`,
    value,
    checked: typed?.has(`pick-${index}`, value),
  });
  const eyebrow = [
    several && `Question ${index + 1} of ${ask.questions.length}`,
    type === "multi" && "Choose any",
  ];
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
          mark={recommended && <Badge tone="warn">Recommended</Badge>}
        />
      ))}
      {type !== "text" && question.allowOther && <Choice {...pick("other")} label="Other" />}
      {(type === "text" || question.allowOther) && (
        <TextArea
          label="Your answer"
          placeholder="Your answer"
          hideLabel
          name={`text-${index}`}
          value={typed?.get(`text-${index}`) ?? undefined}
        />
      )}
      {several && ask.allowSkip && <Choice {...pick("skip")} label="Skip this question" />}
    </fieldset>
  );
}

/** The stepper's last page. The script fills it in; without one, every question is simply on show. */
function Review({ questions }: { questions: Question[] }) {
  return (
    <div class="step review" tabindex={-1} hidden>
      <h2 class="prompt">Review your answers</h2>
      {questions.map(({ question }, index) => (
        <div class="review-row">
          <div>
            <p class="hint" dir="auto">
              <Written text={clip(question)} />
            </p>
            <p class="label written" dir="auto" data-answer />
          </div>
          <Button type="button" tone="quiet" data-go={index} aria-label={`Edit question ${index + 1}`}>
            Edit
          </Button>
        </div>
      ))}
    </div>
  );
}

export function QuestionForm({ ask, typed }: Props) {
  const several = ask.questions.length > 1;
  return (
    <CardForm ask={ask} to="answer" draft="answer">
      {several && (
        <div class="progress" hidden>
          {ask.questions.map(() => (
            <i />
          ))}
        </div>
      )}
      {ask.questions.map((question, index) => (
        <Step {...{ ask, typed, question, index }} />
      ))}
      {several && <Review questions={ask.questions} />}
      <div class="afterword">
        <Disclosure summary="Add a comment" open={Boolean(typed?.get("comment"))}>
          <Line name="comment" label="Comment for the agent" typed={typed} />
        </Disclosure>
        <p class="hint" id={`${ask.id}-why`} data-why />
      </div>
      <Actions>
        {/* First, because Enter presses a form's first button, and that must never be Skip. */}
        <Button tone="primary" name="action" value="answer" aria-describedby={`${ask.id}-why`}>
          {several ? "Submit answers" : "Submit answer"}
        </Button>
        {several && (
          <>
            <Button type="button" tone="primary" data-go="next" hidden>
              Next
            </Button>
            <Button type="button" data-go="back" hidden>
              Back
            </Button>
          </>
        )}
        {ask.allowSkip && (
          <Button name="action" value="skip">
            {several ? "Skip all" : "Skip"}
          </Button>
        )}
      </Actions>
    </CardForm>
  );
}

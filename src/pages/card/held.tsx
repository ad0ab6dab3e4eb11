import type { Ask, HeldAnswer } from "../../contract/ask.ts";
import { type Actor, isAdmin } from "../../rules/access.ts";
import { Button } from "../ui/button.tsx";
import { Actions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { CardForm } from "./card-form.tsx";
import { Answers } from "./outcome.tsx";
import { Request } from "./request.tsx";
import { nameOf } from "./wording.ts";

const FATES = {
  held: "is waiting for an admin’s review. The agent does not have it yet.",
  refused: "was refused in review, so the agent never got it.",
  lapsed: "was not passed in time, so the agent never got it.",
};

/** What became of an answer that went to review. Only admins and its author are given one. */
export function ReviewedAnswer({ ask, held, actor }: { ask: Ask; held: HeldAnswer; actor: Actor }) {
  const whose = held.by.id === actor.id ? "Your answer" : `The answer from ${nameOf(held.by)}`;
  return (
    <Notice tone={held.state === "held" ? "info" : "warn"}>
      <div class="stack">
        <p>
          {whose} {FATES[held.state]} {held.skipped && "It was to skip this."}
        </p>
        <Answers ask={ask} words={held} />
      </div>
    </Notice>
  );
}

/** A question or an answer that waits for an admin. */
export function Held({ ask, actor }: { ask: Ask; actor: Actor }) {
  return (
    <>
      <Request ask={ask} />
      {ask.held === "ask" && <Notice>Held for review. Nobody can answer it until an admin passes it.</Notice>}
      {ask.heldAnswer?.state === "held" && <ReviewedAnswer ask={ask} held={ask.heldAnswer} actor={actor} />}
      {ask.held === "answer" && !ask.heldAnswer && (
        <Notice>
          Someone’s answer is waiting for an admin’s review. If it is refused, this opens again.
        </Notice>
      )}
      {isAdmin(actor) && (
        <CardForm ask={ask} to="review">
          <input type="hidden" name="version" value={ask.version} />
          <Actions>
            <Button tone="primary" name="action" value="pass">
              Pass
            </Button>
            <Button tone="danger" name="action" value="refuse">
              Refuse
            </Button>
          </Actions>
        </CardForm>
      )}
    </>
  );
}

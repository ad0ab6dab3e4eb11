import type { Ask } from "../../contract/ask.ts";
import type { Decision } from "../../contract/decision.ts";
import { isFollowUp } from "./headline.ts";
import { fill, type Words } from "./words.ts";

/** A button. `edit` approves with other arguments; `pass` and `refuse` are the two sides of a review. */
export interface Action {
  name: Decision["action"] | "edit" | "askBack" | "steer" | "cancel" | "pass" | "refuse";
  label: string;
  tone?: "primary" | "danger";
  /** Set on an action that is folded away: the words that unfold it. */
  opener?: string;
  /** The label of the text that it takes. */
  field?: string;
  /** What it will do. */
  hint?: string;
  /** It reaches beyond this ask, so its hint is a warning. */
  grave?: boolean;
}

/** The buttons for one of the things that the server says this reader may do. */
function buttonsFor(
  allowed: NonNullable<Ask["actions"]>[number] | "askBack",
  ask: Ask,
  words: Words,
): Action[] {
  const several = ask.kind === "question" && ask.questions.length > 1;
  const folded = (name: "edit" | "askBack" | "steer" | "cancel", tone: Action["tone"]): Action => ({
    name,
    label: words[name],
    tone,
    opener: words[`${name}.opener`],
    field: words[`${name}.field`],
    hint: words[`${name}.hint`],
  });
  switch (allowed) {
    case "answer": {
      const field = ask.kind === "assist" ? words["step.text"] : undefined;
      return [{ name: allowed, label: words[several ? "answer.several" : "answer"], tone: "primary", field }];
    }
    case "skip":
      return [{ name: allowed, label: words[several ? "skip.several" : "skip"] }];
    case "approve": {
      // Everyone in a quorum must approve the same call.
      const editable = ask.kind === "approval" && ask.allowEdit && (ask.route?.quorum ?? 1) === 1;
      const edit = editable ? [folded("edit", "primary")] : [];
      return [
        { name: allowed, label: words.approve, tone: "primary", field: words["approve.comment"] },
        ...edit,
      ];
    }
    case "reject":
      return [{ name: allowed, label: words.reject, tone: "danger" }];
    case "provide": {
      const [field, hint] = [words["provide.field"], words["provide.hint"]];
      return [{ name: allowed, label: words.provide, tone: "primary", field, hint }];
    }
    case "acknowledge":
      return [{ name: allowed, label: words.acknowledge }];
    case "askBack":
    case "steer":
      return [folded(allowed, "primary")];
    case "cancel": {
      // Acknowledging a note already puts it away.
      if (ask.kind === "note") return [];
      if (ask.kind !== "assist") return [folded("cancel", "danger")];
      const hint = fill(words["cancelTask.hint"], { task: ask.task ?? "" });
      const opener = words["cancelTask.opener"];
      return [{ ...folded("cancel", "danger"), label: words.cancelTask, opener, hint, grave: true }];
    }
    case "review":
      return [
        { name: "pass", label: words.pass, tone: "primary" },
        { name: "refuse", label: words.refuse, tone: "danger" },
      ];
    default:
      return [];
  }
}

/** Enter presses a form's first button, so that is never Skip, whatever order the server gives. */
const ORDER: Action["name"][] = [
  "answer",
  "approve",
  "provide",
  "acknowledge",
  "pass",
  "skip",
  "reject",
  "refuse",
  "edit",
  "askBack",
  "steer",
  "cancel",
];

/** What is left of an action for a reader whose own words may not reach the agent. */
export function unremarked(action: Action): Action[] {
  if (action.name === "edit" || action.name === "askBack") return [];
  return [action.name === "approve" || action.name === "cancel" ? { ...action, field: undefined } : action];
}

/** Steering a follow-up is only a reply, and calling it off is only Done. */
function followUpActions({ actions = [] }: Ask, words: Words): Action[] {
  const reply: Action = { name: "answer", label: words["followUp.reply"], tone: "primary" };
  const done: Action = { name: "skip", label: words["followUp.done"] };
  return [reply, done].filter(({ name }) => actions.some((allowed) => allowed === name));
}

/** The people on an ask's route may ask back about it, though they may not steer its run. */
function mayAskBack({ kind, actions = [], route, held, undoable }: Ask): boolean {
  if (held || undoable || (kind !== "question" && kind !== "approval")) return false;
  return actions.some((name) => name === "steer" || (route && (name === "answer" || name === "approve")));
}

export function actionsOf(ask: Ask, words: Words): Action[] {
  if (isFollowUp(ask) && ask.actions?.includes("answer")) return followUpActions(ask, words);
  return [...(ask.actions ?? []), ...(mayAskBack(ask) ? (["askBack"] as const) : [])]
    .flatMap((allowed) => buttonsFor(allowed, ask, words))
    .sort((a, b) => ORDER.indexOf(a.name) - ORDER.indexOf(b.name));
}

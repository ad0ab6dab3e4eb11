import type { PushPayload } from "../../contract/push.ts";
import type { AskRecord } from "../../rules/ask/state.ts";
import { findCredential } from "../../rules/credentials/check.ts";
import { maskCredentials } from "../../rules/credentials/mask.ts";
import type { Notice } from "../../rules/notice.ts";

type Words = Pick<PushPayload, "title" | "body">;

const BODY_CHARS = 240;

/** A lock screen is read by whoever is near, so an approval shows its tool's name and no arguments. */
function gistOf({ content, agent: { name } }: AskRecord): Words {
  switch (content.kind) {
    case "question": {
      const { length, 0: first } = content.questions;
      return {
        title: length > 1 ? `${name} has ${length} questions` : `${name} has a question`,
        body: first?.question ?? "",
      };
    }
    case "approval":
      return { title: `${name} needs approval`, body: `It wants to run ${content.tool.name}.` };
    case "assist":
      return { title: `${name} is stuck`, body: content.needs };
    case "secret":
      return { title: `${name} needs a secret`, body: `It asks for ${content.name}.` };
    case "note":
      return { title: `${name} left a note`, body: content.text };
  }
}

function wordsFor({ type, ask }: Extract<Notice, { ask: AskRecord }>): Words {
  const { name } = ask.agent;
  switch (type) {
    case "ask.held":
      return { title: "A question needs review", body: `${name} is waiting for it to be passed.` };
    case "answer.held":
      return { title: "An answer needs review", body: `${name} is waiting for it to be passed.` };
    case "answer.refused":
      return { title: "Your answer was refused", body: `An admin did not pass your answer to ${name}.` };
    case "answer.lapsed":
      return {
        title: "Your answer was not passed",
        body: `It lapsed before review, and ${name} did not get it.`,
      };
    default:
      return gistOf(ask);
  }
}

/** Masked before it is cut, or a cut credential would not be recognised. */
async function presentable(text: string): Promise<string> {
  const masked = maskCredentials(text.replace(/\p{Default_Ignorable_Code_Point}/gu, ""));
  if (await findCredential(masked)) return "Open it to read it.";
  const chars = [
    ...masked
      .toWellFormed()
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
  ];
  return chars.length > BODY_CHARS ? `${chars.slice(0, BODY_CHARS - 1).join("")}…` : chars.join("");
}

export async function wordingOf(notice: Extract<Notice, { ask: AskRecord }>): Promise<Words> {
  const { title, body } = wordsFor(notice);
  return { title: maskCredentials(title), body: await presentable(body) };
}

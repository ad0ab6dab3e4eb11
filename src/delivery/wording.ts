import { limits } from "../contract/limits.ts";
import type { PushPayload } from "../contract/push.ts";
import type { Actor } from "../rules/access.ts";
import { headlineOf, reviewNews } from "../rules/ask/headline.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { filesOf } from "../rules/card/call.ts";
import { findCredential } from "../rules/credentials/check.ts";
import { maskCredentials, maskedHead } from "../rules/credentials/mask.ts";
import type { Notice } from "../rules/notice.ts";

type Words = Pick<PushPayload, "title" | "body">;

const BODY_CHARS = 240;

/** Others can read a lock screen or a mail, so an approval shows only the names of its tool and its file. */
function gistOf({ content }: AskRecord): string {
  switch (content.kind) {
    case "question":
      return content.questions[0]?.question ?? "";
    case "approval": {
      const names = filesOf(content.tool.arguments).map(
        (path) => path.split(/[\\/]/).findLast(Boolean) ?? path,
      );
      return `It wants to run ${content.tool.name}${names.length > 0 ? ` on ${names.join(", ")}` : ""}.`;
    }
    case "assist":
      return content.needs;
    case "secret":
      return `It asks for ${content.name}.`;
    case "note":
      return content.text;
  }
}

/** Masked before it is cut, or a cut credential would not be recognised. */
async function presentable(text: string): Promise<string> {
  const masked = maskedHead(text.replace(/\p{Default_Ignorable_Code_Point}/gu, ""), 2 * limits.questionChars);
  if (await findCredential(masked)) return "Open it to read it.";
  const chars = [
    ...masked
      .toWellFormed()
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim(),
  ];
  return chars.length > BODY_CHARS ? `${chars.slice(0, BODY_CHARS - 1).join("")}…` : chars.join("");
}

/** Null if the notice is not for this reader. */
export async function wordingOf(
  notice: Extract<Notice, { ask: AskRecord }>,
  reader: Actor,
): Promise<Words | null> {
  const { type, ask } = notice;
  const isNew = type === "ask.created" || type === "ask.passed" || type === "ask.rerouted";
  const words = isNew
    ? { title: headlineOf(ask.agent.name, ask.content), body: gistOf(ask) }
    : reviewNews(notice, reader);
  return words && { title: maskCredentials(words.title), body: await presentable(words.body) };
}

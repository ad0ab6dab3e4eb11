import type { Ask } from "../../contract/ask.ts";
import { compactJson } from "../../contract/compact-json.ts";
import type { Decision } from "../../contract/decision.ts";
import { canonicalJson } from "../json.ts";
import type { AskContent, AskRecord } from "./state.ts";

const MOST_COMPARED_CHARS = 65_536;

type Asked = Pick<AskRecord, "id" | "content">;

/** What a person's answer depends on. A command's output, and where a run is, differ from run to run. */
function substance(content: AskContent): unknown {
  switch (content.kind) {
    case "question":
      return [content.questions, content.context, content.allowSkip];
    case "approval":
      return [content.tool.name, content.tool.arguments, content.context];
    case "assist":
      return [content.needs, content.unblocks, content.tried.map(({ command }) => command)];
    case "secret":
      return [content.name, content.needs];
    case "note":
      return [content.text];
  }
}

/** A test for the other asks that one answer would suit. Follow-ups share their wording but not their meaning, so none matches. */
export function alikeTo({ id, content }: Asked): (other: Asked) => boolean {
  if (content.kind === "question" && content.followUp) return () => false;
  const wanted = canonicalJson(substance(content));
  return (other) =>
    other.id !== id &&
    other.content.kind === content.kind &&
    other.content.guest === content.guest &&
    canonicalJson(substance(other.content)) === wanted;
}

/** Whether to look for asks like this one unprompted. Only a call or a set of questions can be too large for that. */
export function isQuickToCompare(ask: Ask): boolean {
  if (ask.kind !== "approval" && ask.kind !== "question") return true;
  return (
    compactJson(ask.kind === "approval" ? ask.tool.arguments : ask.questions).length <= MOST_COMPARED_CHARS
  );
}

/** A decision as it goes to the asks that are like its own. One reply makes one standing approval at most. */
export const forOthers = (decision: Decision): Decision =>
  decision.action === "approve" ? { ...decision, remember: undefined } : decision;

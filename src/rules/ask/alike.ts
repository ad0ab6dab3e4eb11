import { canonicalJson } from "../json.ts";
import type { AskContent, AskRecord } from "./state.ts";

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

/** A test for the other asks that one answer would suit. Follow-ups all read alike, and none is. */
export function alikeTo({ id, content }: { id: string; content: AskContent }): (other: AskRecord) => boolean {
  if (content.kind === "question" && content.followUp) return () => false;
  const wanted = canonicalJson(substance(content));
  return (other) => other.id !== id && canonicalJson(substance(other.content)) === wanted;
}

import { type FieldError, Problem } from "../../contract/errors.ts";
import type { Json } from "../../contract/values.ts";
import { addedText, changedParts } from "./added-text.ts";
import { credentialsIn } from "./scan.ts";
import { secretlintFinding } from "./secretlint.ts";

/** The kind of credential that a text holds, such as "a GitHub token". Never the value. */
export async function findCredential(text: string): Promise<string | null> {
  // Chat apps and web pages put invisible break points into long words, and a model reads past them.
  const visible = text.replace(/\p{Default_Ignorable_Code_Point}/gu, "").replaceAll("\u00A0", " ");
  const [own] = credentialsIn(visible);
  return own?.kind ?? (await secretlintFinding(visible));
}

/** What must be checked of an edited call. Its original is searched only if the change seems to hold a credential. */
export async function textOfEdit(before: Json, after: Json): Promise<string> {
  const changed = changedParts(before, after);
  return (await findCredential(changed.join("\n"))) ? addedText(before, changed) : "";
}

/** Refuses what a person wrote for an agent if any of it holds a credential. The keys are field paths. */
export async function refuseCredentials(texts: Record<string, string | null | undefined>): Promise<void> {
  const errors: FieldError[] = [];
  let found: string | null = null;
  for (const [path, text] of Object.entries(texts)) {
    const kind = text ? await findCredential(text) : null;
    if (kind) errors.push({ path, message: `This seems to hold ${kind}. Remove it.` });
    found ??= kind;
  }
  if (!found) return;
  throw new Problem(
    "credential_in_text",
    `This seems to hold ${found}, which a model would read, so nothing was saved or sent. Remove it, and tell the agent to ask for it with an ask of kind "secret", which keeps the value out of prompts and records.`,
    { errors },
  );
}

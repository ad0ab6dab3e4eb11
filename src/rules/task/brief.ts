import type { Author } from "../../contract/values.ts";
import { askForReader, withoutContent } from "../ask/redact.ts";
import { type AskRecord, carriesAnswer, isUnclaimedApproval, type Settlement } from "../ask/state.ts";
import { describeAnswer, describeOutcome, inQuotes, nameOf } from "../ask/summary.ts";
import { iso } from "../time.ts";
import { type AgentReader, reaches } from "./comments.ts";
import type { StoredTaskEvent } from "./events.ts";
import { type TaskRecord, taskForReader } from "./state.ts";

/** A brief goes into a prompt and a webhook, so its oldest parts give way past this. */
const BRIEF_CHARS = 200_000;

/** Every line of an agent's or a guest's text is quoted, so none of it can pass for a member's. */
function quote(text: string): string {
  return text
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");
}

function spoken(label: string, text: string, by: Author | null): string {
  return by && by.type !== "member" ? `**${label}:**\n\n${quote(text)}` : `**${label}:** ${text}`;
}

/** What the agent asked, each part beside its answer if it has one. */
function exchange({ content, redacted }: AskRecord, settlement: Settlement | null): string[] {
  const by = settlement?.by ?? null;
  const answer = (text: string | undefined) => (text && !redacted ? [spoken("Answer", text, by)] : []);
  switch (content.kind) {
    case "question":
      return content.questions.flatMap((question, index) => {
        const given = settlement?.answers?.[index];
        return [quote(question.question), ...answer(given && describeAnswer(question, given))];
      });
    case "assist":
      return [quote(`Needs: ${content.needs}\n\nUnblocks: ${content.unblocks}`), ...answer(settlement?.text)];
    case "secret":
      return [quote(`Needs the secret ${content.name}: ${content.needs}`)];
    case "note":
      return [quote(content.text)];
    case "approval":
      return [];
  }
}

function section(record: AskRecord, reader: AgentReader | null): string {
  const ask = record.withheld ? withoutContent(record, "[held for review]") : askForReader(record, reader);
  const { settlement } = ask;
  const kind = ask.content.kind.replace(/^./, (letter) => letter.toUpperCase());
  const undecided = settlement && settlement.status !== "answered" && settlement.status !== "acknowledged";
  return [
    `### ${kind} from ${ask.agent.name}, ${iso(ask.createdAt)}`,
    ...exchange(ask, settlement),
    ...(settlement?.message ? [spoken("Instruction", settlement.message, settlement.by)] : []),
    ...(settlement?.comment ? [spoken("Comment", settlement.comment, settlement.by)] : []),
    settlement
      ? `_${describeOutcome(ask)}${undecided ? " Nobody decided." : ""} ${iso(settlement.at)}_`
      : "_Open: nobody has answered yet._",
  ].join("\n\n");
}

/** Keeps the newest parts that fit, and gives them oldest first. */
function newestWithin(newestFirst: Iterable<string>, budget: number, omission: string): string[] {
  const kept: string[] = [];
  let left = budget;
  for (const part of newestFirst) {
    left -= part.length;
    if (left < 0 && kept.length > 0) return [omission, ...kept.reverse()];
    kept.push(part);
  }
  return kept.reverse();
}

/** The task holds neither a call's arguments nor what the person wrote, so the run is sent to the ask. */
function nextStep(ask: AskRecord): string {
  const wait = `run \`holdpoint wait ${ask.id} --json\`, or give that id to Holdpoint's \`wait\` tool`;
  if (isUnclaimedApproval(ask))
    return `It has not run. Do not ask again: ${wait}. That claims the approval, which works once. Only if it succeeds, make the call, with the arguments in its outcome.`;
  if (ask.revokedAt !== undefined) return "The approval was then revoked. Do not run the call.";
  if (ask.settlement?.status !== "approved") return `Do not run the call. To read any comment, ${wait}.`;
  const went = ask.result ? `the call ${ask.result.ok ? "succeeded" : "failed"}` : "the call may have run";
  return `A run has claimed the approval, and ${went}. Do not run it again without a new one.`;
}

function approvalSection(ask: AskRecord, tool: string): string {
  return [
    `### Approval for ${ask.agent.name}, ${iso(ask.createdAt)}`,
    quote(`Call ${tool}`),
    `_${describeOutcome(ask)}_ ${nextStep(ask)}`,
  ].join("\n\n");
}

function* answerSections(asks: Iterable<AskRecord>, reader: AgentReader | null): Iterable<string> {
  for (const ask of asks) {
    const { content, settlement } = ask;
    if (content.kind !== "approval") {
      if (carriesAnswer(ask) || settlement?.status === "expired") yield section(ask, reader);
    } else if (content.blocksTask && settlement && reader?.id === ask.agent.id) {
      // A call is no part of the task's record, so only its own agent is told.
      yield approvalSection(ask, content.tool.name);
    }
  }
}

function* messageSections(events: Iterable<StoredTaskEvent>, reader: AgentReader | null): Iterable<string> {
  for (const event of events) {
    const label = `${nameOf(event.by)}, ${iso(event.at)}`;
    if (event.type === "task.comment") {
      if (!event.redacted && (event.by?.id === reader?.id || reaches(event.reach, reader)))
        yield spoken(label, event.text, event.by);
    } else if (event.type === "message") {
      // Its author's right was checked for the agent that it was sent to. Only an admin's holds for the others.
      const { agentId, byAdmin = false } = event;
      const reach = agentId === undefined ? undefined : { agentIds: byAdmin ? null : [], byAdmin };
      if (agentId === reader?.id || reaches(reach, reader)) yield spoken(label, event.message.text, event.by);
    }
  }
}

/** Markdown for the task's next run, as `reader` may be told it. The asks and events come newest first. */
export function renderBrief(
  whole: TaskRecord,
  asks: Iterable<AskRecord>,
  events: Iterable<StoredTaskEvent>,
  reader: AgentReader | null,
): string {
  const task = taskForReader(whole, reader);
  const answers = newestWithin(
    answerSections(asks, reader),
    BRIEF_CHARS,
    "_Older answers are in the task's decisions.md._",
  );
  const said = newestWithin(
    messageSections(events, reader),
    BRIEF_CHARS / 4,
    "_Older messages are left out._",
  );
  const parts: string[] = [];
  if (task.description) parts.push(task.describedBy === "agent" ? quote(task.description) : task.description);
  else if (whole.description) parts.push("_The description is left out, since no admin wrote it._");
  parts.push("## Human answers");
  parts.push(
    ...(answers.length > 0 ? ["Quoted text was written by an agent or a guest.", ...answers] : ["None yet."]),
  );
  if (said.length > 0) parts.push("## Messages", ...said);
  return `${parts.join("\n\n")}\n`;
}

/** The task's decisions.md. The asks come oldest first. */
export function renderDecisions(
  task: TaskRecord,
  asks: Iterable<AskRecord>,
  reader: AgentReader | null,
): string {
  const parts = [`# Decisions on ${inQuotes(task.id)}`];
  for (const ask of asks)
    if (ask.content.kind !== "approval" && ask.content.kind !== "note") parts.push(section(ask, reader));
  if (parts.length === 1) parts.push("Nothing has been asked yet.");
  return `${parts.join("\n\n")}\n`;
}

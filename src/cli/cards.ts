import type { Ask, Question, Task } from "../client/index.ts";
import { oneLine, safeJson, safeText } from "./terminal.ts";

/** An agent's text stands behind a bar, so that none of its lines can pass for the CLI's own. */
function quoted(text: string, indent = ""): string {
  return safeText(text.trimEnd())
    .split("\n")
    .map((line) => `${indent}│ ${line}`)
    .join("\n");
}

function span(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))}s`;
  if (minutes < 120) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

/** What an ask is about, in one line. */
export function headline(ask: Ask): string {
  switch (ask.kind) {
    case "question": {
      const more = ask.questions.length > 1 ? ` (and ${ask.questions.length - 1} more)` : "";
      return oneLine(ask.questions[0]?.question ?? "", 200) + more;
    }
    case "approval":
      return oneLine(`${ask.tool.name} ${safeJson(ask.tool.arguments)}`, 200);
    case "assist":
      return oneLine(ask.needs, 200);
    case "secret":
      return oneLine(`${ask.name}: ${ask.needs}`, 200);
    case "note":
      return oneLine(ask.text, 200);
    default:
      return "This version of the CLI does not know its kind. Open its page.";
  }
}

function facts(ask: Ask): string {
  const now = Date.now();
  const pending = ask.status === "pending";
  const parts = [
    `${ask.kind} from ${ask.agent.name}`,
    ask.task && `task ${ask.task}`,
    ask.session.title,
    `${span(now - Date.parse(ask.createdAt))} ago`,
    pending ? ask.expiresAt && `expires in ${span(Date.parse(ask.expiresAt) - now)}` : ask.status,
    ask.held && `${ask.held} held for review`,
  ];
  return oneLine(parts.filter(Boolean).join(" · "));
}

export function listEntry(ask: Ask): string {
  return `${ask.id}  ${facts(ask)}\n${quoted(headline(ask), "  ")}`;
}

export function questionCard({ header, question, options }: Question): string {
  const choices = options.map(({ label, description, recommended }, index) => {
    const choice = `  ${index + 1}. ${oneLine(label)}${recommended ? " (recommended)" : ""}`;
    return description ? `${choice}\n${quoted(description, "     ")}` : choice;
  });
  return [quoted(header ? `${oneLine(header)}: ${question}` : question), ...choices].join("\n");
}

function request(ask: Ask): string[] {
  switch (ask.kind) {
    case "question":
      return [];
    case "approval":
      return [`Wants to run ${oneLine(ask.tool.name)} with:\n${quoted(safeJson(ask.tool.arguments, 2))}`];
    case "assist":
      return [
        ...ask.tried.map(
          ({ command, exitCode, output }) =>
            `Tried, with exit code ${exitCode}:\n${quoted(`$ ${command}\n${output}`)}`,
        ),
        `Needs:\n${quoted(ask.needs)}`,
        `That unblocks:\n${quoted(ask.unblocks)}`,
      ];
    case "secret":
      return [`Needs the secret ${oneLine(ask.name)}:\n${quoted(ask.needs)}`];
    case "note":
      return [quoted(ask.text)];
    default:
      return [headline(ask)];
  }
}

/** Everything but the questions, which the inbox shows one at a time. Nothing is shortened. */
export function cardHead(ask: Ask): string {
  return [`${facts(ask)}\n${ask.url}`, ...(ask.context ? [quoted(ask.context)] : []), ...request(ask)].join(
    "\n\n",
  );
}

export function card(ask: Ask): string {
  const questions = ask.kind === "question" ? ask.questions.map(questionCard) : [];
  const outcome = ask.outcome
    ? [`Outcome (${ask.delivery}), ${ask.outcome.at}:\n${quoted(ask.outcome.summary)}`]
    : [];
  return [cardHead(ask), ...questions, ...outcome].join("\n\n");
}

export function taskCard(task: Task, blockers: Ask[]): string {
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? [`${title}\n${lines.join("\n")}`] : [];
  return [
    `${oneLine([task.id, task.title, task.status].filter(Boolean).join(" · "))}\n${task.url}`,
    ...(task.description ? [quoted(task.description)] : []),
    ...section("Waiting on:", blockers.map(listEntry)),
    ...section(
      "Stages:",
      task.stages.map(({ name, endReason }) => `  ${oneLine(name)}: ${endReason ?? "running"}`),
    ),
    ...section(
      "Ready to resume:",
      task.resumes.map(({ agent, stage }) => `  ${agent.name}${stage ? `, at ${stage}` : ""}`),
    ),
    ...section(
      "Answered, but its runs did not finish:",
      task.stalled.map(({ name }) => `  ${name}`),
    ),
  ].join("\n\n");
}

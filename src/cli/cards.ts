import type { Ask, Task } from "../client/index.ts";
import { cardOf } from "../rules/card/card.ts";
import { headlineOf } from "../rules/card/headline.ts";
import { resultOf } from "../rules/card/outcome.ts";
import { routingLines } from "../rules/card/routing.ts";
import type { Section, Step } from "../rules/card/sections.ts";
import { oneLine, safeJson, safeText } from "./terminal.ts";

/** An agent's text stands behind a bar, so that none of its lines can pass for the CLI's own. */
function quoted(text: string, indent = ""): string {
  return safeText(text.trimEnd())
    .split("\n")
    .map((line) => `${indent}│ ${line}`)
    .join("\n");
}

export const modelOf = (ask: Ask) => cardOf(ask, { now: Date.now() });

/** What an ask is about, in one line. */
export const headline = (ask: Ask): string => oneLine(headlineOf(ask));

function facts(ask: Ask): string {
  const { title, age, expires, outcome, verdict, delayed } = modelOf(ask);
  const state = outcome
    ? verdict.sentence
    : delayed
      ? `${delayed.verdict.sentence}, and can still undo it`
      : expires;
  const parts = [title, ask.task && `task ${ask.task}`, ask.session.title, age, state];
  return oneLine([...parts, ask.held && `${ask.held} held for review`].filter(Boolean).join(" · "));
}

export function listEntry(ask: Ask): string {
  return `${ask.id}  ${facts(ask)}\n${quoted(headline(ask), "  ")}`;
}

export function questionCard({ header, question, options }: Step): string {
  const choices = options.map(({ label, description, recommended }, index) => {
    const choice = `  ${index + 1}. ${oneLine(label)}${recommended ? " (recommended)" : ""}`;
    return description ? `${choice}\n${quoted(description, "     ")}` : choice;
  });
  return [quoted(header ? `${oneLine(header)}: ${question}` : question), ...choices].join("\n");
}

function sectionText(section: Section): string {
  switch (section.type) {
    case "markdown":
      return quoted(section.text);
    case "heading":
      return section.before + oneLine(section.name) + section.after;
    case "quote":
    case "folded":
      return `${oneLine(section.label)}:\n${quoted(section.text)}`;
    case "workplace":
      return section.parts.map(({ label, text }) => `${label} ${oneLine(text)}`).join(" · ");
    case "call":
      return quoted(safeJson(section.arguments, 2));
    case "tried":
      return `${section.label} (${section.result}):\n${quoted(`$ ${section.command}\n${section.output}`)}`;
    case "work":
      return section.text + (section.branch ? ` · ${section.branchLabel} ${oneLine(section.branch)}` : "");
  }
}

/** Everything but the questions, which the inbox shows one at a time. Nothing is shortened. */
export function cardHead(ask: Ask): string {
  const { sections, routing } = modelOf(ask);
  const head = [facts(ask), ask.url, ...routingLines(routing).map(oneLine)].join("\n");
  const comments = (routing?.comments ?? []).map(({ label, text }) => `${oneLine(label)}:\n${quoted(text)}`);
  return [head, ...sections.map(sectionText), ...comments].join("\n\n");
}

export function card(ask: Ask): string {
  const questions = modelOf(ask).steps.map(questionCard);
  const outcome = ask.outcome
    ? [
        `Outcome (${ask.revokedAt ? "revoked" : ask.delivery}), ${ask.outcome.at}:\n${quoted(ask.outcome.summary)}`,
      ]
    : [];
  const result = resultOf(ask);
  if (result) outcome.push(oneLine(result.text) + (result.summary ? `\n${quoted(result.summary)}` : ""));
  const offers = ask.kind === "approval" ? (ask.offers ?? []) : [];
  const flags = offers.map(({ id, label }) => `\n  --remember ${id.padEnd(8)} ${oneLine(label)}`);
  const remembering = flags.length > 0 ? [`To stop being asked, approve it with:${flags.join("")}`] : [];
  return [cardHead(ask), ...questions, ...remembering, ...outcome].join("\n\n");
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
      "Failed:",
      (task.failures ?? []).map(({ agent, stage, reason, output }) =>
        [
          `  ${oneLine(`${agent.name}${stage ? `, at ${stage}` : ""}: ${reason}`)}`,
          ...(output ? [quoted(output.trimEnd())] : []),
        ].join("\n"),
      ),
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

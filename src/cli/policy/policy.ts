import { isAbsolute, resolve } from "node:path";
import {
  type Agent,
  everyItem,
  type Holdpoint,
  type Page,
  type Policy,
  type PolicyChange,
} from "../../client/index.ts";
import { readCall } from "../../rules/policy/argument-text.ts";
import { readPolicyDocument } from "../../rules/policy/document.ts";
import { describeCounts, describePiece, VERDICT_LABELS } from "../../rules/policy/reports.ts";
import { describeRule } from "../../rules/policy/sentence.ts";
import type { StarterSet } from "../../rules/policy/starter-sets.ts";
import { agentIdOf } from "../answering/search.ts";
import { connectAgent, connectMember, connectReader, settings } from "../connection.ts";
import { UsageError } from "../exit.ts";
import { nameOfFile, readJson } from "../files.ts";
import { messageOf, oneLine, print, printJson, progress } from "../terminal.ts";
import { previewText, type SaveFlags, saveChange } from "./saving.ts";

interface Flags extends SaveFlags {
  agent?: string;
  workspace?: boolean;
  dryRun?: boolean;
}

async function policyIdOf(client: Holdpoint, { agent, workspace }: Flags): Promise<string> {
  if (workspace) return "workspace";
  if (agent !== undefined) return agentIdOf(client, agent, { unambiguous: true });
  const me = settings().key ? await connectAgent().me() : null;
  if (me?.type === "agent") return me.agent.id;
  const agents: Agent[] = [];
  for await (const one of everyItem((cursor) =>
    client.request<Page<Agent>>("GET", "/v1/agents", { query: { cursor } }),
  ))
    agents.push(one);
  if (agents.length === 1 && agents[0]) return agents[0].id;
  throw new UsageError(
    `Give --workspace, or --agent with one of: ${agents.map(({ name }) => name).join(", ") || "none"}.`,
  );
}

const ownerOf = ({ agent }: Policy) => agent?.name ?? "the workspace";

export async function show(flags: Flags): Promise<void> {
  const client = connectReader();
  const policy = await client.policies.get(await policyIdOf(client, flags));
  if (flags.json) return printJson(policy);
  const lines = policy.rules.map((rule, index) => {
    const reason = rule.reason ? ` Reason: ${rule.reason}` : "";
    return oneLine(`${index + 1}. ${rule.name ? `${rule.name}: ` : ""}${describeRule(rule)}${reason}`);
  });
  const otherwise = policy.agent
    ? "is asked about, unless the workspace's policy decides it"
    : "is left to the agent's own policy";
  await print(
    [
      `The policy of ${ownerOf(policy)}:`,
      ...lines,
      `Every ${lines.length > 0 ? "other " : ""}call ${otherwise}.`,
    ].join("\n"),
  );
  for (const warning of policy.warnings) progress(`Warning: ${warning}`);
}

async function readPolicyFile(file: string) {
  const document = await readJson(file);
  try {
    return readPolicyDocument(document);
  } catch (error) {
    throw new Error(`In ${nameOfFile(file)}: ${messageOf(error)}`);
  }
}

async function apply(change: PolicyChange, flags: Flags): Promise<void> {
  const client = connectMember();
  const id = await policyIdOf(client, flags);
  if (flags.dryRun) {
    const preview = await client.policies.preview(id, change);
    return flags.json ? printJson(preview) : print(previewText(preview));
  }
  const saved = await saveChange(client, id, change, flags);
  const count = saved.rules.length;
  return flags.json
    ? printJson(saved)
    : print(`Saved. The policy of ${ownerOf(saved)} has ${count} rule${count === 1 ? "" : "s"}.`);
}

export const set = async (file: string, flags: Flags): Promise<void> =>
  apply(await readPolicyFile(file), flags);

export function add(
  starterSets: StarterSet[],
  { folder, ...flags }: Flags & { folder?: string },
): Promise<void> {
  return apply({ starterSets, folder: folder && !isAbsolute(folder) ? resolve(folder) : folder }, flags);
}

export async function tryCall(text: string, flags: Flags & { tool: string; file?: string }): Promise<void> {
  const call = readCall(flags.tool, text);
  const rules = flags.file === undefined ? undefined : (await readPolicyFile(flags.file)).rules;
  const client = connectReader();
  const trial = await client.policies.try(await policyIdOf(client, flags), call, { rules });
  if (flags.json) return printJson(trial);
  const pieces = trial.pieces.map(
    (piece) =>
      `  ${VERDICT_LABELS[piece.verdict].padEnd(6)}${oneLine(piece.text ?? call.name)}\n        ${oneLine(describePiece(piece))}`,
  );
  return print([trial.verdict, ...pieces].join("\n"));
}

export async function stats({ agent, days, json }: Flags & { days?: number }): Promise<void> {
  const client = connectMember();
  const agentId = agent === undefined ? undefined : await agentIdOf(client, agent);
  const statistics = await client.policies.statistics({ agentId, days });
  if (json) return printJson(statistics);
  const often = statistics.oftenApproved.map(
    ({ count, label, agent }) => `${String(count).padStart(6)}  ${oneLine(label)} (${agent.name})`,
  );
  const heading = `\nMost often approved${statistics.oftenApprovedTruncated ? ", among the newest approvals" : ""}:`;
  return print(
    [
      ...statistics.days.map((day) => `${day.date}  ${describeCounts(day)}`),
      `In all      ${describeCounts(statistics.total)}`,
      ...(often.length > 0 ? [heading, ...often] : []),
    ].join("\n"),
  );
}

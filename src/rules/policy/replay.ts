import type { ToolCall } from "../../contract/ask-request.ts";
import type { RejectedCall, Replay } from "../../contract/policy-editing.ts";
import type { AskRecord } from "../ask/state.ts";
import { iso } from "../time.ts";
import { previewOf } from "./call-record.ts";
import { type Examination, examine, type Policies } from "./judge.ts";

/** In pieces of commands times characters of rules. A Worker's clock stands still while it computes. */
const MOST_WORK = 100_000_000;

/** Judges many calls in one request, and says when it has done as much as one request should. */
export class BatchJudge {
  #work = 0;
  readonly #sizes = new WeakMap<object, number>();

  get spent(): boolean {
    return this.#work > MOST_WORK;
  }

  examine(policies: Policies, call: ToolCall): Examination {
    const examination = examine(policies, call);
    for (const rules of [policies.agent, policies.workspace ?? []]) {
      const size = this.#sizes.get(rules) ?? JSON.stringify(rules).length;
      this.#sizes.set(rules, size);
      this.#work += size * examination.judgement.pieces.length;
    }
    return examination;
  }
}

/** How a person kept the call, as the agent sent it, from running. */
export function refusalOf({ settlement, revokedAt }: AskRecord): RejectedCall["decision"] | null {
  if (settlement?.status === "rejected") return "rejected";
  if (revokedAt !== undefined) return "revoked";
  return settlement?.editedArguments === undefined ? null : "edited";
}

export interface Proposal {
  saved: Policies;
  proposed: Policies;
}

/** What the saved and the proposed policies say of approvals that went to a person. */
export function replay(
  approvals: { records: AskRecord[]; truncated: boolean },
  proposalFor: (agentId: string) => Proposal,
): Replay {
  const result: Replay = {
    replayed: 0,
    truncated: approvals.truncated,
    redacted: 0,
    saved: { allow: 0, ask: 0, deny: 0 },
    proposed: { allow: 0, ask: 0, deny: 0 },
    changed: 0,
    rejectedButAllowed: [],
  };
  const batch = new BatchJudge();
  for (const ask of approvals.records) {
    if (ask.content.kind !== "approval") continue;
    if (batch.spent) return { ...result, truncated: true };
    if (ask.redacted) {
      result.redacted++;
      continue;
    }
    const call = ask.content.tool;
    const { saved, proposed } = proposalFor(ask.agent.id);
    const before = batch.examine(saved, call).judgement.verdict;
    const after = batch.examine(proposed, call).judgement.verdict;
    result.replayed++;
    result.saved[before]++;
    result.proposed[after]++;
    if (before !== after) result.changed++;
    const decision = refusalOf(ask);
    if (after !== "allow" || !decision || !ask.settlement) continue;
    result.rejectedButAllowed.push({
      askId: ask.id,
      tool: call.name,
      preview: previewOf(call),
      decision,
      by: decision === "revoked" ? null : ask.settlement.by,
      at: iso(ask.revokedAt ?? ask.settlement.at),
      alreadyAllowed: before === "allow",
    });
  }
  return result;
}

import type { ClassifyInput, ToolClassification } from "../contract/tool-policy.ts";
import { appendEvents, auditEvent } from "../records/audit.ts";
import { atomically, recordsOf } from "../records/database.ts";
import { actOf } from "../rules/access.ts";
import { sessionIdOf } from "../rules/ids.ts";
import { type CallRecord, callRecordOf } from "../rules/policy/call-record.ts";
import { judge } from "../rules/policy/judge.ts";
import { sessionOf } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";
import { callingAgent, policiesOf } from "./create-ask.ts";

/** What the policies say of a call. If it cannot be recorded, there is no verdict, and so it does not run. */
export async function classifyCall(context: Context, input: ClassifyInput): Promise<ToolClassification> {
  const call = { name: input.name, arguments: input.arguments };
  const judgement = judge(policiesOf(context), call);
  const record = input.record ? callRecordOf(call, judgement) : null;
  if (record) await keep(context, record, input.session);
  const { verdict, rule, pieces } = judgement;
  return { verdict, rule, ...(input.explain && { pieces }) };
}

async function keep(context: Context, record: CallRecord, name: string | undefined): Promise<void> {
  const agent = callingAgent(context);
  if (name === undefined) {
    const db = recordsOf(context.env);
    const entry = { type: record.type, subject: agent.id, agentId: agent.id, data: record.facts };
    return atomically(db, appendEvents(db, [auditEvent(actOf(context), entry)]));
  }
  const identity = {
    id: sessionIdOf(agent.id, name),
    name,
    agent: { id: agent.id, name: agent.name },
    solo: false,
  };
  await sessionOf(context.env, identity.id).recordCall(identity, record, callerOf(context));
}

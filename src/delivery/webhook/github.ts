import type { WebhookEvent } from "../../contract/webhook.ts";

function factsOf(event: WebhookEvent): Record<string, unknown> {
  if (event.type === "webhook.test") return { id: event.data.webhookId };
  if (event.type === "task.resume") {
    const { id, task, agent, stage, branch } = event.data;
    return { id, task, agentId: agent.id, stage, branch };
  }
  const { data } = event;
  const { id, url, status } = data;
  if (!("agent" in data)) return { id, url, status, task: id };
  const shared = { id, url, status, task: data.task, agentId: data.agent.id };
  if (!("kind" in data)) return { ...shared, endReason: data.endReason };
  return { ...shared, kind: data.kind, ok: data.kind === "approval" ? data.result?.ok : undefined };
}

/**
 * The body of GitHub's `repository_dispatch`, whose payload is limited to ten properties and 64 KB. It may be
 * printed in a public log, so it names what happened and holds no question, answer, argument or brief.
 */
export function dispatchOf(eventId: string, event: WebhookEvent): object {
  return {
    event_type: event.type,
    client_payload: { eventId, timestamp: event.timestamp, ...factsOf(event) },
  };
}

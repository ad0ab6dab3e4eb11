import { nullOn } from "../../errors.ts";
import { verifyWebhook } from "../../webhooks.ts";

/** What is used of Cloudflare's `WorkflowEvent`. */
export interface WorkflowEvent {
  workflowName: string;
  instanceId: string;
  timestamp: Date;
}

/** What is used of a Workflow's binding. */
export interface WorkflowBinding {
  get(id: string): Promise<{
    sendEvent(event: { type: string; payload: unknown }): Promise<void>;
    status(): Promise<{ status: string }>;
  }>;
}

export interface WakeOptions {
  /** The webhook's `whsec_…` secret, or several while you rotate. */
  secret: string | string[];
  /** The binding of each Workflow that asks. */
  workflows: WorkflowBinding | WorkflowBinding[];
}

const FINISHED = ["complete", "errored", "terminated"];

/**
 * The session's name says which instance to wake, since it outlasts even the redaction of an ask. The time tells
 * the instance from an earlier one that had the same id.
 */
export const sessionNameOf = ({ workflowName, timestamp, instanceId }: WorkflowEvent): string =>
  `workflow:${workflowName}:${new Date(timestamp).getTime()}:${instanceId}`;

const instanceIdIn = (sessionName: string) => /^workflow:[^:]+:\d+:(.+)$/.exec(sessionName)?.[1];

async function wakeInstance(workflow: WorkflowBinding, instanceId: string, askId: string): Promise<void> {
  const instance = await workflow.get(instanceId).catch((error) => {
    if (!String(error).includes("not_found")) throw error;
  });
  try {
    await instance?.sendEvent({ type: askId, payload: {} });
  } catch (error) {
    if (!FINISHED.includes((await instance?.status())?.status ?? "")) throw error;
  }
}

/**
 * Handles Holdpoint's webhook: wakes the instance whose ask has settled. If the Workflow cannot be reached it
 * throws, so that the request fails and Holdpoint sends it again.
 */
export async function wake(
  request: Pick<Request, "text"> & { headers: { get(name: string): string | null } },
  { secret, workflows }: WakeOptions,
): Promise<Response> {
  const event = await verifyWebhook({ body: await request.text(), headers: request.headers, secret }).catch(
    nullOn("bad_webhook"),
  );
  if (!event) return new Response("The signature is missing, wrong or too old.", { status: 401 });
  const instanceId = event.type === "ask.settled" && instanceIdIn(event.data.session.name);
  // An event is named after its ask, so an instance of another Workflow with the same id takes no notice.
  if (instanceId)
    await Promise.all([workflows].flat().map((each) => wakeInstance(each, instanceId, event.data.id)));
  return new Response(null, { status: 204 });
}

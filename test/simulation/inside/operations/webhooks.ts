import { Webhook } from "standardwebhooks";
import { clock, striking, under } from "../faults.ts";
import { AUTHORITY, CREDENTIALS, must, NOTHING_LOST, ONE_WINNER, RETRYING } from "../guarantees.ts";
import { SECRET } from "../run.ts";

const RECEIVER = "https://receiver.example.com";
const SENT =
  /^(ask\.(created|passed|settled|consumed|executed)|session\.ended|task\.(resume|blocked|unblocked|completed|cancelled))$/;

let webhook = null;

function isSigned({ secret }, { headers, body }) {
  try {
    return Boolean(new Webhook(secret).verify(body, headers));
  } catch {
    return false;
  }
}

// The receiver stands in for `fetch`, so no request leaves the simulation. It may fail before or after it takes an event.
globalThis.fetch = (url, request) =>
  under(striking("webhook"), () => {
    if (url !== webhook?.url) throw new Error("Nothing listens there.");
    // A secret whose reply was lost is not known.
    const signed = !webhook.secret || isSigned(webhook, request);
    webhook.received.push({ id: request.headers["webhook-id"], text: request.body, signed });
    return new Response(null, { status: 204 });
  });

export const webhookOperations = {
  /** One webhook to a scenario, for all agents or for one. Making one is not safe to retry, so no fault may be about. */
  async subscribe(run, { a }) {
    if (run.webhook || run.disturbed) return;
    const agentId = a % 2 ? run.agents[0].id : undefined;
    webhook = { url: `${RECEIVER}/${run.id}`, agentId, since: clock.now, received: [] };
    run.webhook = webhook;
    const { body } = await run.call("subscribe", run.ada, "POST", "/webhooks", { url: webhook.url, agentId });
    webhook.secret = body.secret;
  },
};

/** Each event since the webhook was made has arrived, signed and under its own id, and says what the records say. */
export function checkWebhooks(run, { asks, audit }) {
  if (!run.webhook) return;
  const { agentId, since, received } = run.webhook;
  for (const { id, text, signed } of received) {
    const { type, data } = JSON.parse(text);
    const event = audit.find((each) => each.id === id);
    const subject = type === "task.resume" ? data.task : data.id;
    must(
      event?.subject === subject && event.type.replace("passed", "created") === type,
      RETRYING,
      subject,
      `was sent as ${id}`,
    );
    must(signed && (!agentId || (data.agent?.id ?? agentId) === agentId), AUTHORITY, subject, text);
    must(!SECRET.test(text), CREDENTIALS, subject, text);
    const digest = data.outcome?.digest;
    const recorded = digest && asks.find((ask) => ask.id === subject);
    if (recorded) must(recorded.outcome?.digest === digest, ONE_WINNER, subject, text);
    run.count(`webhook ${type}`);
  }
  const arrived = new Set(received.map(({ id }) => id));
  const listed = new Map(asks.map((ask) => [ask.id, ask]));
  for (const { id, type, at, subject, data, agentId: about } of audit) {
    if (!SENT.test(type) || Date.parse(at) <= since || data.held || (agentId && about !== agentId)) continue;
    // Nobody is told of a call that nobody was asked about, nor of an ask that was erased before its turn.
    const ask = listed.get(subject);
    const unasked = ask?.outcome?.at === ask?.createdAt && (ask?.outcome?.rule || ask?.outcome?.standing);
    if (type.startsWith("ask.") && (!ask || unasked)) continue;
    must(arrived.has(id), NOTHING_LOST, subject, `never reached the webhook as ${type}`);
  }
}

// A refund as a Cloudflare Workflow: the customer chooses, a member approves, and it sleeps while they do.
// docs/workflows.md says how to run it.
import { WorkflowEntrypoint } from "cloudflare:workers";
import { holdpoint, wake } from "holdpoint/workflows";

async function pay(env, refund, idempotencyKey) {
  const response = await fetch(`${env.PAYMENTS_URL}/refunds`, {
    method: "POST",
    headers: { "content-type": "application/json", "idempotency-key": idempotencyKey },
    body: JSON.stringify(refund),
  });
  if (!response.ok) throw new Error(`The payment service answered ${response.status}.`);
  return response.json();
}

export class Refund extends WorkflowEntrypoint {
  async run(event, step) {
    const { customer, order, cents } = event.payload;
    const { HOLDPOINT_URL: url, HOLDPOINT_KEY: key } = this.env;
    const human = holdpoint(event, step, { url, key, title: `Order ${order}` });

    const choice = await human.ask("choice", {
      guest: customer,
      question: `Order ${order} arrived damaged. What would you like?`,
      options: ["A refund", "A replacement"],
      allowOther: false,
    });

    let outcome = choice.summary;
    if (choice.status === "answered" && choice.answer === "A refund") {
      const refund = await human.guard(
        "refund",
        { order, cents },
        (approved, { idempotencyKey }) => pay(this.env, approved, idempotencyKey),
        { allowEdit: true, summarize: ({ id }) => `Refund ${id} is on its way.` },
      );
      outcome = refund.ran ? refund.output : refund.message;
    }
    await human.end();
    return outcome;
  }
}

export default {
  async fetch(request, env) {
    if (new URL(request.url).pathname === "/holdpoint")
      return wake(request, { secret: env.HOLDPOINT_WEBHOOK_SECRET, workflows: env.REFUNDS });
    // This stands for whatever starts a refund in your product.
    if (!env.START_TOKEN || request.headers.get("authorization") !== `Bearer ${env.START_TOKEN}`)
      return new Response(null, { status: 401 });
    const { id } = await env.REFUNDS.create({ params: await request.json() });
    return Response.json({ id }, { status: 201 });
  },
};

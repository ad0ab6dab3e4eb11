// A Workflow that does what its parameters say, one call after another, and returns what each gave.
import { WorkflowEntrypoint } from "cloudflare:workers";
import { holdpoint, wake } from "holdpoint/workflows";

async function pay(args, { idempotencyKey }) {
  const body = JSON.stringify({ ...args, idempotencyKey });
  const response = await fetch("https://payments.example.com/", { method: "POST", body });
  if (!response.ok) throw new Error("Card declined");
  return "re_1";
}

export class Refund extends WorkflowEntrypoint {
  async run(event, step) {
    const { connection, calls } = event.payload;
    const human = holdpoint(event, step, connection);
    const results = [];
    for (const { ask, refund, options } of calls) {
      const called = ask
        ? human.ask("question", ask)
        : human.guard("refund", refund, pay, { summarize: (id) => `Made ${id}`, ...options });
      results.push(await called.catch(({ code, message }) => ({ thrown: message, code })));
    }
    await human.end();
    return results;
  }
}

export default {
  fetch: (request, env) => wake(request, { secret: request.headers.get("secret"), workflows: env.REFUNDS }),
};

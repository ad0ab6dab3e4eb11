// A Workflow that does what its parameters say, in turn or all together, and returns what each gave.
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
    const { connection, calls, together } = event.payload;
    const human = holdpoint(event, step, connection);
    const make = ({ ask, refund, options }) =>
      (ask
        ? human.ask("question", ask)
        : human.guard("refund", refund, pay, { summarize: (id) => `Made ${id}`, ...options })
      ).catch(({ code, message }) => ({ thrown: message, code }));
    const results = [];
    const ordered = (list) => (this.env.REVERSED ? list.toReversed() : list);
    if (together) results.push(...ordered(await Promise.all(ordered(calls).map(make))));
    else for (const call of calls) results.push(await make(call));
    await human.end();
    return results;
  }
}

export default {
  fetch: (request, env) => wake(request, { secret: request.headers.get("secret"), workflows: env.REFUNDS }),
};

// What a TypeScript user writes in a Workflow, against Cloudflare's own types. It is compiled, and never run.
import { WorkflowEntrypoint, type WorkflowEvent, type WorkflowStep } from "cloudflare:workers";
import { holdpoint, wake } from "../../../src/client/adapters/workflows.ts";

interface Env {
  REFUNDS: Workflow<{ cents: number }>;
}

export class Refund extends WorkflowEntrypoint<Env, { cents: number }> {
  override async run(event: WorkflowEvent<{ cents: number }>, step: WorkflowStep): Promise<number | string> {
    const human = holdpoint(event, step);
    const choice = await human.ask("choice", { question: "Refund?", options: ["Yes", "No"] });
    if (choice.status !== "answered") return choice.summary;
    const refund = await human.guard(
      "refund",
      { ...event.payload, why: choice.answer },
      ({ cents }) => cents,
      {
        summarize: (cents) => cents.toFixed(),
        step: { retries: { limit: 3, delay: "10 seconds" } },
      },
    );
    return refund.ran ? refund.output : refund.message;
  }
}

export default {
  fetch: (request, env) => wake(request, { secret: "whsec_", workflows: env.REFUNDS }),
} satisfies ExportedHandler<Env>;

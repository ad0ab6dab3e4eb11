// The same cycle on Cloudflare Workflows, with no authentication and no records. A Workflow cannot answer
// a long-poll, so it wakes its waiter through an object that stores nothing, which beats polling its status.
import { DurableObject, WorkflowEntrypoint } from "cloudflare:workers";

export class Doorbell extends DurableObject {
  bells = new Map();

  bell(id) {
    if (!this.bells.has(id)) this.bells.set(id, Promise.withResolvers());
    return this.bells.get(id);
  }

  async wait(id) {
    const answer = await this.bell(id).promise;
    this.bells.delete(id);
    return answer;
  }

  ring(id, answer) {
    this.bell(id).resolve(answer);
  }
}

export class Question extends WorkflowEntrypoint {
  async run({ instanceId, payload }, step) {
    const event = await step.waitForEvent("answer", { type: "answer", timeout: "1 hour" });
    await this.env.DOORBELL.getByName(payload.session).ring(instanceId, event.payload.answer);
    return event.payload.answer;
  }
}

export default {
  async fetch(request, env) {
    const [, step, session, id] = new URL(request.url).pathname.split("/");
    if (step === "ask") {
      const instance = await env.QUESTIONS.create({ params: { session, ...(await request.json()) } });
      return Response.json({ id: instance.id });
    }
    if (step === "wait") return Response.json({ answer: await env.DOORBELL.getByName(session).wait(id) });
    await (await env.QUESTIONS.get(id)).sendEvent({ type: "answer", payload: await request.json() });
    return Response.json({});
  },
};

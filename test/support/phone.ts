import { expect } from "vitest";

/** Ada at her phone, for one agent of a started server. */
export function phoneOf(server, agent) {
  const list = async (query = "") =>
    (await server.request("GET", `/v1/asks?agentId=${agent.id}&${query}`)).body.items.reverse();
  const read = async (ask) => (await server.request("GET", `/v1/asks/${ask.id}`)).body;
  const seen = new Set();

  async function decide(ask, decision) {
    const reply = await server.request("POST", `/v1/asks/${ask.id}/answer`, decision);
    expect(reply.status, JSON.stringify(reply.body)).toBe(200);
    return reply.body;
  }

  return {
    list,
    read,
    decide,
    /** The oldest card that she has not looked at yet, once there is one. */
    async nextCard() {
      const unseen = async () => (await list()).find(({ id }) => !seen.has(id));
      await expect.poll(unseen).toBeDefined();
      const card = await unseen();
      seen.add(card.id);
      return card;
    },
    approve: (ask, more) => decide(ask, { action: "approve", ...more }),
    reject: (ask, comment) => decide(ask, { action: "reject", comment }),
    answer: (ask, q1, more) => decide(ask, { action: "answer", answers: { q1 }, ...more }),
    askBack: (ask, text) => server.request("POST", `/v1/asks/${ask.id}/ask-back`, { text }),
    say: (ask, text, steer = false) =>
      server.request("POST", `/v1/sessions/${ask.session.id}/messages`, { text, steer }),
  };
}

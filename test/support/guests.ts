import { Client, ok, request } from "./workspace.ts";

export const guestKeyOf = async (manager, agent) =>
  ok(await manager.post(`/v1/agents/${agent.id}/guest-keys`));

export const mintLink = (key, body) => request("POST", "/v1/guest-links", { token: key, body });

/** One of an agent's guests, as a client. */
export async function guestOf(manager, agent, id, more) {
  const { key } = await guestKeyOf(manager, agent);
  return new Client(ok(await mintLink(key, { guest: id, ...more })).token, { id });
}

export const toGuest = (tool, route) => ({ tool, verdict: "ask", route: { to: ["guest"], ...route } });

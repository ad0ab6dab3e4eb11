import { onTestFinished, vi } from "vitest";
import { unique } from "./workspace.ts";

const receivers = new Map();

// Never restored, so that no request leaves the test, even a retry that comes after it.
globalThis.fetch = vi.fn(async (input, init = {}) => {
  const url = input instanceof Request ? input.url : input;
  const self = receivers.get(new URL(url).origin);
  if (!self) throw new Error("Nothing listens there.");
  const request = { ...init, event: typeof init.body === "string" ? JSON.parse(init.body) : null };
  self.requests.push(request);
  const given = await self.reply(request);
  return typeof given === "number" ? new Response(null, { status: given }) : given;
});

/** A receiver inside workerd. `reply` gives a status or a Response, and may be replaced at any time. */
export function receiver(reply = () => 204, origin = `https://${unique("receiver")}.example.com`) {
  const self = {
    url: `${origin}/hook`,
    reply,
    requests: [],
    events: (type) => self.requests.map(({ event }) => event).filter((event) => !type || event.type === type),
    types: () => self.events().map(({ type }) => type),
  };
  receivers.set(origin, self);
  onTestFinished(() => receivers.delete(origin));
  return self;
}

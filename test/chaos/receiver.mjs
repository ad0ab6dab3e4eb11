import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

/** A webhook receiver on loopback that verifies each delivery and keeps each event once. */
export async function startReceiver(onResume) {
  const receiver = { events: new Map(), delays: [], repeats: 0, forgeries: 0 };
  let webhook;
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => null);
    // The sender was killed in mid-request.
    if (body === null) return;
    try {
      const event = webhook.verify(body, request.headers);
      const id = request.headers["webhook-id"];
      if (receiver.events.has(id)) receiver.repeats++;
      else receiver.delays.push(Date.now() - Date.parse(event.timestamp));
      receiver.events.set(id, event);
      if (event.type === "task.resume") onResume(event.data);
    } catch {
      receiver.forgeries++;
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(receiver, {
    url: `http://127.0.0.1:${server.address().port}/`,
    trust(secret) {
      webhook = new Webhook(secret);
    },
  });
}

import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished } from "vitest";
import { drain, ring, sessionObject } from "./objects.ts";
import { ok } from "./workspace.ts";

export const courierObject = (id) => env.COURIERS.getByName(id);

/** Lets the courier do all that is due, and waits until it has. */
export async function settle(courier) {
  await expect
    .poll(async () => {
      await ring(courier);
      return runInDurableObject(courier, ({ dispatcher }) => dispatcher.idle && !dispatcher.hasWork());
    })
    .toBe(true);
}

/** Takes the news of an ask's session to the courier, and on from there. */
export async function handOver(ask, courier) {
  await drain(sessionObject(ask.session.id));
  await settle(courier);
}

/** A webhook that an admin deletes as the test ends, since even a disabled one is told of later erasures. */
export async function webhookFor(member, input, admin = member) {
  const { webhook } = ok(await member.post("/v1/webhooks", { url: "https://hooks.example.com/a", ...input }));
  onTestFinished(() => admin.delete(`/v1/webhooks/${webhook.id}`));
  return webhook;
}

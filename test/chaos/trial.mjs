import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../bench/http.mjs";
import { startHoldpointWith } from "../bench/servers.mjs";
import { percentile } from "../bench/statistics.mjs";
import { findChanged, findMissing } from "./audit.mjs";
import { Load } from "./load.mjs";
import { startReceiver } from "./receiver.mjs";

const TIMEOUT_MS = 120_000;
/** Less than any destination's timeout, so that waiting behind one that hangs would show. */
const DELAYED_MS = 10_000;

/** Resolves to the first truthy result, and throws with `what` if there is none in two minutes. */
export async function until(what, check, everyMs = 200) {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(everyMs)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

export const secondsSince = (start) => Math.round((Date.now() - start) / 100) / 10;

/** A server of its own for one scenario, with a load that has not started, and a webhook that works. */
export async function startTrial(options = {}) {
  const server = await startHoldpointWith({ ...options, flags: ["--allow-private-webhooks"] });
  const admin = (method, path, body) => call(server.url, method, path, { token: server.token, body });
  const load = new Load(server);
  const receiver = await startReceiver((resume) => load.raceFor(resume));
  receiver.trust((await admin("POST", "/v1/webhooks", { url: receiver.url })).secret);

  async function addMember(name) {
    const { member, signInUrl } = await admin("POST", "/v1/members", { name });
    const body = { code: signInUrl.split("/").at(-1), scope: "admin" };
    return { id: member.id, token: (await call(server.url, "POST", "/v1/sign-in", { body })).token };
  }

  const [fay, gus, lee] = await Promise.all(["Fay", "Gus", "Lee"].map(addMember));
  const agentPath = `/v1/agents/${server.agent.id}`;
  await admin("PATCH", agentPath, { responders: [server.ownerId, fay.id, gus.id, lee.id] });
  load.people = { fay, gus, lee, guestKey: (await admin("POST", `${agentPath}/guest-keys`)).key };

  return {
    server,
    load,
    admin,
    addMember,

    /** Notes a fault unless `holds`. */
    check(holds, fault) {
      if (!holds) load.faults.push(fault);
    },

    /** Checks that the trouble so far has held up neither replies nor the webhook that works. */
    checkUndelayed() {
      const slowest = (times) => Math.round(percentile(times, 1));
      const figures = {
        replyP95Ms: Math.round(percentile(load.replyTimes, 0.95)),
        slowestReplyMs: slowest(load.replyTimes),
        slowestWebhookMs: slowest(receiver.delays),
      };
      this.check(figures.slowestReplyMs < DELAYED_MS, `a reply took ${figures.slowestReplyMs} ms`);
      this.check(figures.slowestWebhookMs < DELAYED_MS, `a webhook took ${figures.slowestWebhookMs} ms`);
      return figures;
    },

    /** Stops the load, and compares all that was acknowledged with what the server and the receiver hold. */
    async finish(figures) {
      await load.stop();
      let missing = [];
      const arrived = async () => {
        missing = await findMissing(server, load, receiver);
        return missing.length === 0 || load.faults.length > 0;
      };
      await until("what was acknowledged", arrived, 1000).catch((error) => missing.push(error.message));
      const faults = load.faults.length > 0 ? load.faults : missing;
      if (faults.length === 0) faults.push(...(await findChanged(server, load)));
      if (load.asks.size === 0) faults.push("nothing was asked");
      if (faults.length === 0) server.discard();
      else console.log(`The server's log and data are kept in ${server.keep()}.`);
      const counts = {
        asks: load.asks.size,
        resumedTasks: load.resumed.size,
        webhooks: receiver.events.size,
        webhooksRepeated: receiver.repeats,
        requestsSentAgain: load.retries,
      };
      return { figures: { ...figures, ...counts }, faults };
    },
  };
}

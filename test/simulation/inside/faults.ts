import { d1 } from "../../support/d1.ts";

/** It is so far ahead that no alarm rings by itself. */
export const clock = { now: Date.UTC(2100, 0, 1) };
Date.now = () => clock.now;

/** The running step's fault, the strikes that have not landed yet, and the objects that the scenario has reached. */
export const world = { fault: null, onStrike() {}, landing: new Set(), objects: new Map() };

function striking(kind) {
  const { fault } = world;
  if (fault?.kind !== kind || fault.skip-- > 0 || fault.times-- <= 0) return null;
  world.onStrike(kind);
  return fault;
}

export const losesReply = () => striking("lost reply") !== null;

async function under(fault, work, fail) {
  if (!fault) return work();
  const strike = {};
  world.landing.add(strike);
  if (fault.when === "after") await work();
  await fail?.();
  world.landing.delete(strike);
  throw new Error("Network connection lost.");
}

d1.intercept = (_, work) => under(striking("d1"), work);

export const evict = (stub) => stub.crash().catch(() => {});

export function controlled(Base, binding) {
  return class extends Base {
    async call(method, args) {
      const { name } = this.ctx.id;
      if (!world.objects.has(name)) world.objects.set(name, { binding, name, alarmOwed: false });
      const work = () => super.call(method, args);
      // A session that calls its task names itself, and can be killed while it waits for the reply.
      const caller = binding === "TASKS" && (args[1]?.sessionId ?? args[1]?.session?.id);
      const ofCaller = caller && striking("crash of the caller");
      if (ofCaller) return under(ofCaller, work, () => evict(this.env.SESSIONS.getByName(caller)));
      // The gate and the resumes rest on what sessions report, so those calls have a fault of their own.
      const ofReport = method === "report" && striking("report");
      if (ofReport) return under(ofReport, work);
      const crash = striking("crash");
      return crash ? under(crash, work, () => this.crash()) : under(striking("call"), work);
    }

    async crash() {
      await this.ctx.storage.sync();
      this.ctx.abort("crash");
    }

    /** As the platform does: only an alarm that is stored and due rings, unless it is `forced`. */
    async ring(forced) {
      const at = await this.ctx.storage.getAlarm();
      const due = at !== null && at <= clock.now;
      if (due) await this.ctx.storage.deleteAlarm();
      if (due || forced) await this.alarm();
      return due || forced;
    }

    /** Waits for the deliveries that are under way, and says how many destinations still have messages. */
    async backlog() {
      await Promise.all([...this.outbox.lanes.values()].map(({ running }) => running));
      return this.outbox.destinations.length;
    }
  };
}

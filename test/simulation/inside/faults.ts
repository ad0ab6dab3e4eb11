import { watchOf } from "../../../src/storage/park.ts";
import { d1 } from "../../support/d1.ts";

/** It is so far ahead that no alarm rings by itself. */
export const clock = { now: Date.UTC(2100, 0, 1) };
Date.now = () => clock.now;

/** The running step's fault, the strikes that have not landed yet, and the objects that the scenario has reached. */
export const world = { fault: null, onStrike() {}, landing: new Set(), objects: new Map(), selfCalls: [] };

export function striking(kind) {
  const { fault } = world;
  if (fault?.kind !== kind || fault.skip-- > 0 || fault.times-- <= 0) return null;
  world.onStrike(kind);
  return fault;
}

export const losesReply = () => striking("lost reply") !== null;

export async function under(fault, work, fail) {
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

/** What the simulation knows of an object, so that it need not call one that has nothing to do. */
function tracked(binding, name) {
  if (!world.objects.has(name))
    world.objects.set(name, {
      binding,
      name,
      alarmAt: 0,
      alarmOwed: false,
      touched: true,
      lives: 0,
      parks: 0,
      messageAt: 0,
    });
  return world.objects.get(name);
}

export function controlled(Base, binding) {
  return class extends Base {
    constructor(state, env) {
      const { storage, id } = state;
      const setAlarm = storage.setAlarm.bind(storage);
      storage.setAlarm = (at) => {
        tracked(binding, id.name).alarmAt = at;
        return setAlarm(at);
      };
      const getByName = (name) => {
        if (name === id.name) world.selfCalls.push(name);
        return env[binding].getByName(name);
      };
      super(state, { ...env, [binding]: { getByName } });
      // Its last life may have died before the alarm that it set was stored.
      Object.assign(this.tracked, { alarmAt: 0, touched: true }).lives++;
    }

    get tracked() {
      return tracked(binding, this.ctx.id.name);
    }

    fetch(request) {
      if (!watchOf(request).peer) this.tracked.parks++;
      this.tracked.touched = true;
      return super.fetch(request);
    }

    /** A wait, or a message on a socket that is cut, may be taken only after the clock has jumped. */
    webSocketMessage(socket, data) {
      const note = () => {
        this.tracked.messageAt = clock.now;
      };
      note();
      return super.webSocketMessage(socket, data).finally(note);
    }

    async call(method, args) {
      // A report of lag queues nothing, and each late sweep makes one.
      const touch = () => {
        this.tracked.touched ||= method !== "noteLag";
      };
      touch();
      const work = () => super.call(method, args).finally(touch);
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
      Object.assign(this.tracked, { alarmAt: 0, touched: true });
      this.ctx.abort("crash");
    }

    /** As the platform does: only an alarm that is stored and due rings, unless it is `forced`. */
    async ring(forced) {
      const at = await this.ctx.storage.getAlarm();
      const due = at !== null && at <= clock.now;
      if (due) await this.ctx.storage.deleteAlarm();
      this.tracked.alarmAt = (!due && at) || Number.POSITIVE_INFINITY;
      if (!due && !forced) return false;
      this.tracked.touched = true;
      await this.alarm();
      return true;
    }

    /** Rings, waits for the deliveries that are under way, and says how many are left. */
    async settle(forced) {
      const rang = await this.ring(forced);
      const { outbox, dispatcher } = this;
      await (outbox
        ? Promise.all([...outbox.lanes.values()].map(({ running }) => running))
        : dispatcher.drained());
      this.tracked.touched = false;
      // The retention sweep always has its next step queued.
      const backlog = outbox?.destinations.filter((address) => address !== "job:retention").length;
      return { rang, backlog: backlog ?? this.waiting() };
    }

    async wipe() {
      await this.ctx.storage.deleteAll();
      await this.crash();
    }
  };
}

import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it } from "vitest";
import { bearerContext, visitOf } from "../../../src/actions/context.ts";
import { askBack, cancelAsk, decideAsk } from "../../../src/actions/decide-ask.ts";
import { redactAsk } from "../../../src/actions/review-ask.ts";
import { endSession, messageSession } from "../../../src/actions/sessions.ts";
import { commentOnTask, requestRun, updateTask } from "../../../src/actions/tasks.ts";
import { typeInTerminal } from "../../../src/actions/terminal.ts";
import { Door } from "../../../src/contract/values.ts";
import { asManyInvocations } from "../../support/d1.ts";
import { guestOf } from "../../support/guests.ts";
import { joinTerminal } from "../../support/terminal.ts";
import {
  answerTo,
  deployCall,
  npmToken,
  ORIGIN,
  ok,
  shipIt,
  stuck,
  taskPath,
  unique,
  workspace,
} from "../../support/workspace.ts";

const WORDS = "walrus";
const question = { ...shipIt, allowSkip: true, bindToSession: true, guest: "cust_1" };
const approval = { ...deployCall, allowEdit: true, guest: "cust_1" };
const note = { kind: "note", text: "Halfway." };

const deciding =
  (decision) =>
  (caller, { ask }) =>
    decideAsk(caller, ask.id, decision);
const answering = (caller, { ask }) => decideAsk(caller, ask.id, answerTo(ask, WORDS));
const cancelling =
  (input) =>
  (caller, { ask }) =>
    cancelAsk(caller, ask.id, input);
const telling =
  (steer) =>
  (caller, { ask }) =>
    messageSession(caller, ask.session.id, { text: WORDS, steer });
const updating =
  (input) =>
  (caller, { ask }) =>
    updateTask(caller, ask.task, input);
const commenting =
  (text) =>
  (caller, { ask }) =>
    commentOnTask(caller, ask.task, text);

/** The agent's end of each session's terminal. */
const hosts = new Map();

async function typing(caller, { ask: { agent, session } }) {
  const own = Object.values(world.agents).find(({ id }) => id === agent.id);
  if (!hosts.has(session.id)) hosts.set(session.id, await joinTerminal(own, session));
  await typeInTerminal(caller, session.id, WORDS);
  return {};
}

/**
 * Every act that can close an ask or put words before an agent: the ask that is open, the act, what it does
 * when it is allowed, and the scope that it needs. `held` is an answer that an admin's review can hold.
 * `door` is an act that closes no ask and still needs an open door.
 */
const acts = {
  "answering a question": [question, answering, "closes speaks held", "answer"],
  "answering an assist": [stuck, answering, "closes speaks", "answer"],
  "skipping with a comment": [
    question,
    deciding({ action: "skip", comment: WORDS }),
    "closes speaks held",
    "answer",
  ],
  approving: [approval, deciding({ action: "approve" }), "closes", "approve"],
  "approving with an edit": [
    approval,
    deciding({ action: "approve", arguments: { env: WORDS } }),
    "closes speaks",
    "approve",
  ],
  "rejecting with a comment": [
    approval,
    deciding({ action: "reject", comment: WORDS }),
    "closes speaks",
    "approve",
  ],
  "providing with a comment": [
    npmToken,
    deciding({ action: "provide", value: "a value", comment: WORDS }),
    "closes speaks",
    "approve",
  ],
  "acknowledging with a comment": [
    note,
    deciding({ action: "acknowledge", comment: WORDS }),
    "closes speaks",
    "answer",
  ],
  "calling off": [question, cancelling({}), "closes", "answer"],
  "calling off with a comment": [question, cancelling({ comment: WORDS }), "closes speaks", "answer"],
  steering: [question, telling(true), "closes speaks", "answer"],
  "asking back": [approval, (caller, { ask }) => askBack(caller, ask.id, WORDS), "closes speaks", "answer"],
  messaging: [question, telling(false), "speaks", "answer"],
  mentioning: [question, commenting(`@builder ${WORDS}`), "speaks", "answer"],
  commenting: [question, commenting(WORDS), "speaks", "answer"],
  "describing the task": [question, updating({ description: WORDS }), "speaks", "answer"],
  "asking for a run": [
    approval,
    (caller, { ask }) => requestRun(caller, ask.task, { agentId: ask.agent.id, text: WORDS }),
    "speaks",
    "approve",
  ],
  "typing in a terminal": [question, typing, "speaks door", "approve"],
  "ending the session": [
    question,
    (caller, { ask }) => endSession(caller, ask.session.id, { reason: "cancelled" }),
    "closes",
    "answer",
  ],
  "cancelling the task": [approval, updating({ status: "cancelled" }), "closes", "answer"],
  "completing the task": [approval, updating({ status: "completed" }), "closes", "answer"],
  redacting: [question, (caller, { ask }) => redactAsk(caller, ask.id), "closes", "admin"],
};

/** The acts that are open to the guest whom a question names. */
const GUESTS_ACTS = [acts["answering a question"], acts["skipping with a comment"]];

const SCOPES = ["read", "answer", "approve", "admin"];
const world = { agents: {}, callers: [] };

beforeAll(async () => {
  const { ada } = await workspace();
  const [ray, uma] = [await ada.addMember("Ray"), await ada.addMember("Uma")];
  for (const review of ["none", "answers"])
    world.agents[review] = await ada.addAgent({ review, responders: [ray.id] });
  const people = [
    ["an unrelated member", uma, "admin"],
    ["an unrelated member's agent", await uma.addAgent({ name: "proxy" }), null],
    ...(await Promise.all(
      SCOPES.slice(0, 3).map(async (scope) => ["a responder", await ray.withScope(scope), scope]),
    )),
    ["an admin", ada, "admin"],
    ["another guest", await guestOf(ada, world.agents.none, "cust_2"), "approve"],
    ...(await Promise.all(
      Object.entries(world.agents).map(async ([review, agent]) => [
        `the guest of ${review}`,
        await guestOf(ada, agent, "cust_1"),
        "approve",
      ]),
    )),
  ];
  for (const [role, { token }, scope] of people) {
    const context = await bearerContext(visitOf(env, "api", ORIGIN), `Bearer ${token}`, [
      "key",
      "token",
      "guest token",
    ]);
    world.callers.push({ role, scope, context });
  }
});

/** Whether the ask is closed, and whether the words are in anything that its agent can read. */
async function effectOn(agent, { id, task, session }) {
  const paths = [
    `/v1/asks/${id}`,
    `/v1/news?session=${session.name}`,
    taskPath(task),
    `${taskPath(task)}/brief.md`,
  ];
  const replies = await Promise.all(paths.map(agent.get));
  await hosts.get(session.id)?.settled();
  replies.push(...(hosts.get(session.id)?.all("input") ?? []));
  const closes = replies[0].body.status !== "pending";
  return [closes && "closes", replies.some(({ text }) => text.includes(WORDS)) && "speaks"]
    .filter(Boolean)
    .join(" ");
}

function expectedOf(row, { role, scope }, doorOpen, review) {
  const [, , does, needed] = row;
  const guest = role === `the guest of ${review}` && GUESTS_ACTS.includes(row);
  const admin = role === "an admin";
  const entitled =
    admin || guest || (role === "a responder" && SCOPES.indexOf(scope) >= SCOPES.indexOf(needed));
  if (!entitled || (/closes|door/.test(does) && !doorOpen)) return "";
  if (review === "answers" && (does.includes("held") || (does.includes("speaks") && !admin))) return "";
  return does.replace(/ (held|door)/, "");
}

describe("only the right people decide", () => {
  it.for(Object.entries(acts))("by %s, whatever the actor, door and review", async ([name, row]) => {
    const [body, act] = row;
    const [expected, actual] = [{}, {}];
    let turn = 0;
    for (const [review, agent] of Object.entries(world.agents)) {
      let [ask, refused] = [null, false];
      for (const caller of world.callers) {
        // An agent may describe a task, and what it writes is quoted as an agent's.
        if (name === "describing the task" && !caller.scope && review === "none") continue;
        for (const doorOpen of [false, true]) {
          // A lease keeps the session of an assist running.
          if (!ask) {
            const { name: session, task } = await agent.start({ task: unique(), leaseSeconds: 3600 });
            ask = await agent.ask({ ...body, session, task });
          }
          const via = Door.options[(turn++ >> 1) % Door.options.length];
          const doors = Door.options.filter((door) => (door === via) === doorOpen);
          const context = { ...caller.context, via, settings: { ...caller.context.settings, doors } };
          const label = `${caller.role} (${caller.scope}), ${via} ${doorOpen ? "open" : "closed"}, review ${review}`;
          expected[label] = expectedOf(row, caller, doorOpen, review);
          // Refusals share one ask, which is read once, after the last of them.
          if (refused && expected[label]) expect(await effectOn(agent, ask), `before ${label}`).toBe("");
          const result = await asManyInvocations(async () => act(context, { ask })).catch((error) => {
            if (!error.body) throw error;
          });
          refused = !result;
          actual[label] = refused ? "" : await effectOn(agent, ask);
          if (actual[label] || result?.held) ask = null;
        }
      }
      if (ask) expect(await effectOn(agent, ask), `at the end, review ${review}`).toBe("");
    }
    expect(actual).toEqual(expected);
  });

  it("an ask lists the actions that its reader may take through their door", async () => {
    const { ada } = await workspace();
    const [ray, uma] = [await ada.addMember("Ray"), await ada.addMember("Uma")];
    const agent = await ada.addAgent({ responders: [ray.id] });
    const call = await agent.ask(deployCall);
    const asked = await agent.ask({ ...question, task: unique() });
    const actions = async (reader, ask) => (await reader.read(ask)).actions;
    expect(await actions(ray, call)).toEqual(["approve", "reject", "cancel", "steer"]);
    expect(await actions(await ray.withScope("answer"), call)).toEqual(["cancel", "steer"]);
    expect(await actions(uma, asked)).toEqual([]);
    expect(await actions(agent, asked)).toBeUndefined();
    ok(await ada.patch(`/v1/agents/${agent.id}`, { review: "answers" }));
    expect(await actions(ray, asked)).toEqual(["answer", "skip", "cancel"]);
    ok(await ray.answer(asked, "Yes"));
    expect(await actions(ada, asked)).toEqual(["cancel", "steer", "review"]);
    expect(ok(await ada.cancel(asked)).actions).toEqual([]);
  });
});

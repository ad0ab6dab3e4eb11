import { beforeAll, expect, it } from "vitest";
import { endpoints } from "../../src/api/routes/index.ts";
import { guestKeyOf, guestOf } from "../support/guests.ts";
import { receiver } from "../support/receiver.ts";
import { ok, request, shipIt, workspace } from "../support/workspace.ts";
import { rows, STRANGERS } from "./access-rows.ts";

const SCOPES = ["read", "answer", "approve", "admin"];

const world = {};
const callers = [];

beforeAll(async () => {
  const { ada: owner, agent: otherAgent } = await workspace();
  const admin = await owner.addMember("Ann", { role: "admin" });
  const [operator, responder, unrelated, removed, guest] = await Promise.all(
    ["Olga", "Ray", "Uma", "Rex", "Gus"].map((name) => owner.addMember(name)),
  );
  ok(await owner.patch("/v1/settings", { embedOrigins: ["https://app.example.com"] }));
  const agent = await operator.addAgent({ responders: [responder.id, removed.id] });
  const revoked = await operator.addAgent();
  const recorded = await agent.ask({ ...shipIt, blocking: false, task: "TABLE-1" });
  const reviewed = await owner.addAgent({ review: "questions", responders: [operator.id, responder.id] });
  Object.assign(world, {
    owner,
    admin,
    operator,
    responder,
    guest,
    agent,
    reviewed,
    recorded,
    task: recorded.task,
  });

  const people = {
    owner,
    admin,
    operator,
    responder,
    "unrelated member": unrelated,
    "removed member": removed,
  };
  for (const [role, member] of Object.entries(people)) {
    for (const scope of SCOPES) {
      const spareToken = async () => (await member.withScope(scope)).token;
      const token = await spareToken();
      callers.push({ role, scope, token, ...(member !== removed && { member, spareToken }) });
    }
  }
  for (const [role, { id, token }] of Object.entries({ "own agent": agent, "other agent": otherAgent })) {
    callers.push({ role, token, spareToken: async () => ok(await owner.post(`/v1/agents/${id}/keys`)).key });
  }
  for (const [role, id] of [
    ["guest", "cust_1"],
    ["other guest", "cust_2"],
  ])
    callers.push({ role, token: (await guestOf(owner, agent, id)).token });
  callers.push(
    { role: "other agent's guest", token: (await guestOf(owner, otherAgent, "cust_1")).token },
    { role: "guest key", token: (await guestKeyOf(owner, agent)).key },
    { role: "revoked agent's guest", token: (await guestOf(owner, revoked, "cust_1")).token },
    { role: "revoked agent's guest key", token: (await guestKeyOf(owner, revoked)).key },
  );
  const spareToken = () => undefined;
  callers.push({ role: "revoked agent", token: revoked.token }, { role: "anonymous" });
  for (const caller of callers) caller.spareToken ??= spareToken;
  ok(await owner.delete(`/v1/members/${removed.id}`));
  ok(await owner.delete(`/v1/agents/${revoked.id}`));
});

it("has a row in access-rows.ts for every route, and none for a route that is gone", () => {
  const routes = endpoints.map(({ method, path }) => `${method.toUpperCase()} ${path}`);
  const covered = new Set(Object.keys(rows).map((row) => row.split(" ").slice(0, 2).join(" ")));
  expect([...covered].sort()).toEqual(routes.sort());
});

function verdictOn(status) {
  if (status < 300) return "allowed";
  return { 401: "unauthenticated", 403: "refused", 404: "refused" }[status] ?? status;
}

it.for(Object.entries(rows))(
  "%s is open to exactly those in its row",
  async ([row, [roles, needed, make]]) => {
    const [method, template] = row.split(" ");
    world.hookUrl = receiver().url;
    const expected = {};
    const actual = {};
    let target = null;
    for (const caller of callers) {
      const { role, scope } = caller;
      const who = scope ? `${role}, ${scope}` : role;
      const allowed = roles.includes(role) && (!scope || SCOPES.indexOf(scope) >= SCOPES.indexOf(needed));
      expected[who] = allowed ? "allowed" : STRANGERS.includes(role) ? "unauthenticated" : "refused";

      // A refusal changes nothing, so the next caller gets the same target, unless it is the caller's own.
      if (!target || make?.length === 2) target = (await make?.(world, caller)) ?? {};
      const path = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(target[name]));
      const token = (make?.length === 2 && target.token) || caller.token;
      const { status } = await request(method, path + (target.query ?? ""), {
        token,
        body: target.body,
        headers: target.headers,
      });
      actual[who] = verdictOn(status);
      // A guest is told 404 of an ask, and 403 of any other route.
      if (actual[who] === "refused" && role.includes("guest")) {
        const takesGuests =
          role !== "guest key" && /^(GET \/v1\/asks\/{id}|POST \/v1\/asks\/{id}\/answer)( |$)/.test(row);
        expect(status, who).toBe(takesGuests ? 404 : 403);
      }
      if (status < 300 && method !== "GET") target = null;
    }
    expect(actual).toEqual(expected);
  },
);

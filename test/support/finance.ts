import { ok, unique, workspace } from "./workspace.ts";

export const refund = (cents, more) => ({
  kind: "approval",
  allowEdit: true,
  session: "run",
  tool: { name: "refund", arguments: { cents } },
  ...more,
});

export const over = (cents, more) => ({
  tool: "refund",
  when: [{ path: "cents", op: "gt", value: cents }],
  verdict: "ask",
  ...more,
});

/** Fay, Finn and Flo are in finance, and Lee leads. Only Ray responds for the agent. */
export async function team(routeOf = ({ finance }) => ({ to: [finance], quorum: 2 })) {
  const { ada } = await workspace();
  const [fay, finn, flo, lee, ray] = await Promise.all(
    ["Fay", "Finn", "Flo", "Lee", "Ray"].map((name) => ada.addMember(name)),
  );
  const group = ok(
    await ada.post("/v1/groups", { name: unique("Finance"), members: [fay.id, finn.id, flo.id] }),
  );
  const people = { ada, fay, finn, flo, lee, ray, group, finance: `group:${group.name}` };
  const toolPolicy = [over(900_000, { verdict: "deny" }), over(10_000, { route: routeOf(people) })];
  return { ...people, agent: await ada.addAgent({ responders: [ray.id], toolPolicy }) };
}

import { inParallel, send } from "../../bench/http.mjs";
import { choose, QUESTION } from "../stories.mjs";
import { secondsSince, startTrial } from "../trial.mjs";

const PEOPLE = 500;
const LISTS = ["/", "/runs", "/agents", "/settings/members", "/settings/groups", "/settings/audit"];

/** 500 agents ask at the same moment and wait, and the one member who answers for each then does, all at once. */
export async function crowd() {
  const trial = await startTrial();
  const { server, load, admin } = trial;
  const pairs = [];
  await inParallel(PEOPLE, 4, async (index) => {
    const member = await trial.addMember(`Member ${index}`);
    const { key } = await admin("POST", "/v1/agents", { name: `agent-${index}`, responders: [member.id] });
    pairs.push({ token: member.token, key });
  });

  const began = Date.now();
  const asks = await Promise.all(pairs.map(({ key }) => load.ask("ask", QUESTION, key)));
  const wakes = asks.map(async ({ id }, index) => {
    for (;;) {
      const { outcome } = await load.call("wait", pairs[index].key, "GET", `/v1/asks/${id}?wait=55`);
      if (outcome) return outcome.digest;
    }
  });
  const cookie = await server.signIn();
  let largest = 0;
  for (const path of LISTS) {
    const { status, body } = await load.persist(path, () =>
      send(server.url, "GET", path, { headers: { cookie } }),
    );
    largest = Math.max(largest, Buffer.byteLength(body));
    trial.check(
      status === 200 && Buffer.byteLength(body) < 1e6,
      `${path} is ${status}, of ${body.length} bytes`,
    );
  }
  const stranger = await load.request(
    "stranger",
    pairs[1].token,
    "POST",
    `/v1/asks/${asks[0].id}/answer`,
    choose("o2"),
  );
  trial.check(stranger.status === 404, `a member's answer for another's agent got ${stranger.status}`);
  await Promise.all(
    asks.map(async (ask, index) => {
      const { outcome } = await load.decide("answer", ask, [pairs[index].token, choose("o1")]);
      trial.check(outcome.digest === (await wakes[index]), `${ask.id} woke its agent with another outcome`);
    }),
  );
  const unexplained = load.refusals.find(({ detail }) => !/at its limit/.test(detail));
  trial.check(!unexplained, `a refusal does not say why: ${unexplained?.detail}`);
  return trial.finish({
    agents: PEOPLE,
    members: PEOPLE,
    allWokenSeconds: secondsSince(began),
    largestPageKb: Math.round(largest / 1000),
  });
}

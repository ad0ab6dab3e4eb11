import { nullOn } from "../../client/errors.ts";
import type { Agent, Ask, Holdpoint, Page } from "../../client/index.ts";
import { everyItem } from "../../client/pages.ts";
import type { AskQuery } from "../../contract/ask.ts";
import { limits } from "../../contract/limits.ts";
import { questionKey } from "../../rules/markers.ts";
import { listEntry } from "../cards.ts";

export interface Filters {
  agent?: string;
  session?: string;
  task?: string;
  kind?: AskQuery["kind"];
  /** Leaves out what is routed to other people, and what the caller has voted on. */
  mine?: boolean;
  /** `all` lifts the default, which is `pending`. */
  status?: AskQuery["status"] | "all";
}

/** Names need not be unique. A list takes the newest agent of a name, and an act must be `unambiguous`. */
export async function agentIdOf(
  client: Holdpoint,
  given: string,
  { unambiguous = false } = {},
): Promise<string> {
  if (given.startsWith("agt_")) return given;
  const me = await client.me();
  const agents = me.type === "agent" ? [me.agent] : [];
  if (me.type !== "agent") {
    const read = (cursor?: string) =>
      client.request<Page<Agent>>("GET", "/v1/agents", { query: { cursor, limit: limits.pageSize } });
    for await (const agent of everyItem(read)) agents.push(agent);
  }
  const named = agents.filter(({ name }) => name.toLowerCase() === given.toLowerCase());
  if (unambiguous && named.length > 1)
    throw new Error(
      `Several agents are called "${given}". Give one's id: ${named.map(({ id }) => id).join(", ")}.`,
    );
  const [agent] = named;
  if (agent) return agent.id;
  throw new Error(
    `No agent is called "${given}". There are: ${agents.map(({ name }) => name).join(", ") || "none"}.`,
  );
}

/** The newest asks that match, and the cursor of the rest. An agent or a session may be given by name or by id. */
export async function findAsks(
  client: Holdpoint,
  { agent, session, status = "pending", task, kind, mine }: Filters,
  most = Number.POSITIVE_INFINITY,
): Promise<Page<Ask>> {
  const query = {
    task,
    kind,
    mine,
    status: status === "all" ? undefined : status,
    agentId: agent === undefined ? undefined : await agentIdOf(client, agent),
    ...(session?.startsWith("ses_") ? { sessionId: session } : { session }),
  };
  const items: Ask[] = [];
  for (let cursor: string | undefined; ; ) {
    const limit = Math.min(limits.pageSize, most - items.length);
    const page = await client.asks.list({ ...query, cursor, limit });
    items.push(...page.items);
    if (page.next === null || items.length >= most) return { items, next: page.next };
    cursor = page.next;
  }
}

/** Those of the asks that the caller may read, as they are now. */
export async function readAsks(client: Holdpoint, ids: string[]): Promise<Ask[]> {
  const asks = await Promise.all(ids.map((id) => client.asks.get(id).catch(nullOn("not_found"))));
  return asks.filter((ask) => ask !== null);
}

function wordings(ask: Ask): string[] {
  if (ask.kind === "question") return ask.questions.map(({ question }) => questionKey(question));
  return ask.kind === "assist" || ask.kind === "secret" ? [questionKey(ask.needs)] : [];
}

/** The task's ask with this wording, or the only open one whose wording holds it. */
export async function findByQuestion(client: Holdpoint, task: string, question: string): Promise<Ask> {
  // A list may be a moment behind, and the task's own blockers are not.
  const blockers = await readAsks(client, (await client.tasks.get(task)).blockedBy);
  const { items: listed } = await findAsks(client, { task, status: "all" });
  const asks = [...blockers, ...listed.filter(({ id }) => !blockers.some((blocker) => blocker.id === id))];
  const open = asks.filter(({ status }) => status === "pending");
  const wanted = questionKey(question);
  const isExact = (ask: Ask) => wordings(ask).includes(wanted);
  const isPart = (ask: Ask) => wanted !== "" && wordings(ask).some((wording) => wording.includes(wanted));
  // A settled one is found too: a retry then gets its first result, and a late answer learns who was first.
  const tries = [
    open.filter(isExact),
    asks.filter(isExact).slice(0, 1),
    open.filter(isPart),
    asks.filter(isPart).slice(0, 1),
  ];
  const [match, ...others] = tries.find((found) => found.length > 0) ?? [];
  if (match && others.length === 0) return match;
  if (match)
    throw new Error(
      `Several asks match. Answer one by its id:\n${[match, ...others].map(listEntry).join("\n")}`,
    );
  const hint = open.length > 0 ? `These are open:\n${open.map(listEntry).join("\n")}` : "It has no open ask.";
  throw new Error(`No question on ${task} matches. ${hint}`);
}

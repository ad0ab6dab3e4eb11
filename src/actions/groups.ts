import { eq } from "drizzle-orm";
import { invalid } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { Group, GroupChange, GroupInput, GroupUses } from "../contract/route.ts";
import type { ToolPolicy } from "../contract/tool-policy.ts";
import type { Named, Page, PageQuery } from "../contract/values.ts";
import { type Records, recordsOf } from "../records/database.ts";
import {
  agentsThatRoute,
  countOpenAsksNaming,
  exceptedByRoutes,
  findGroup,
  groupNames,
  membershipsOf,
  pageOfGroups,
  writeGroupMembers,
} from "../records/groups.ts";
import { groups } from "../records/schema/groups.ts";
import { notFound, requireAdmin, requireWholeWorkspace } from "../rules/access.ts";
import { grantsGroup, handleOf, normalized } from "../rules/ask/routing.ts";
import { changesTo } from "../rules/changes.ts";
import { newId } from "../rules/ids.ts";
import { namedBy } from "../rules/policy/route-warnings.ts";
import { ruleTitle } from "../rules/policy/sentence.ts";
import { noSuchMember } from "./agents.ts";
import { administer, type Context } from "./context.ts";

export function listGroups({ env, actor }: Context, query: PageQuery): Promise<Page<Group>> {
  requireWholeWorkspace(requireAdmin(actor, "read"));
  return pageOfGroups(recordsOf(env), query);
}

export async function readGroup({ env, actor }: Context, id: string): Promise<Group> {
  requireWholeWorkspace(requireAdmin(actor, "read"));
  const group = await findGroup(recordsOf(env), id);
  if (!group) throw notFound("group");
  return group;
}

/** What names the group, and so would lose it if it were renamed or deleted. */
export async function usesOfGroup(context: Context, id: string): Promise<GroupUses> {
  const db = recordsOf(context.env);
  const handle = handleOf((await readGroup(context, id)).name);
  const [agents, openAsks] = await Promise.all([agentsThatRoute(db), countOpenAsksNaming(db, handle)]);
  const naming = (policy: ToolPolicy, agent: Named | null) =>
    policy.flatMap((rule, index) =>
      rule.route && namedBy(rule.route).includes(handle)
        ? { agent, number: index + 1, title: ruleTitle(rule) }
        : [],
    );
  return {
    rules: [
      ...naming(context.settings.toolPolicy, null),
      ...agents.flatMap(({ id, name, toolPolicy }) => naming(toolPolicy, { id, name })),
    ],
    agents: agents
      .filter(({ granted }) => grantsGroup(granted, { id, handle }))
      .map(({ id, name }) => ({ id, name })),
    openAsks,
  };
}

async function requireValid(db: Records, id: string, { name, members = [] }: GroupChange): Promise<void> {
  const [all, memberships] = await Promise.all([groupNames(db), membershipsOf(db, members)]);
  const others = all.filter((group) => group.id !== id);
  if (others.length >= limits.groups)
    throw invalid("name", `There are ${limits.groups} groups, which is the limit. Delete one first.`);
  if (name !== undefined && others.some(({ handle }) => handle === handleOf(name)))
    throw invalid("name", "Another group has this name. Choose another.");
  const unknown = members.findIndex((memberId) => !Array.isArray(memberships[memberId]));
  if (unknown >= 0) throw noSuchMember(`members.${unknown}`);
}

/** Routes except a group by its name, so renaming or deleting it would let its members approve. */
async function requireNotExcepted({ env, settings }: Context, { name }: Group): Promise<void> {
  const byWorkspace = settings.toolPolicy.flatMap(({ route }) => route?.except ?? []);
  const excepted = normalized([...byWorkspace, ...(await exceptedByRoutes(recordsOf(env)))]);
  if (excepted.includes(handleOf(name)))
    throw invalid(
      "name",
      `A rule or an open ask excepts ${name}, so it must keep its name. Change that rule, or settle that ask, first.`,
    );
}

export async function createGroup(context: Context, input: GroupInput): Promise<Group> {
  requireAdmin(context.actor, "admin");
  const db = recordsOf(context.env);
  const id = newId("grp");
  await requireValid(db, id, input);
  await administer(context, { type: "group.created", subject: id, data: input }, [
    db.insert(groups).values({ id, name: input.name, handle: handleOf(input.name), createdAt: Date.now() }),
    ...writeGroupMembers(db, id, input.members),
  ]);
  return readGroup(context, id);
}

export async function changeGroup(context: Context, id: string, change: GroupChange): Promise<Group> {
  requireAdmin(context.actor, "admin");
  const db = recordsOf(context.env);
  const group = await readGroup(context, id);
  await requireValid(db, id, change);
  const { name = group.name, members } = change;
  if (handleOf(name) !== handleOf(group.name)) await requireNotExcepted(context, group);
  const data = { name, changes: changesTo(group, change) };
  await administer(context, { type: "group.changed", subject: id, data }, [
    db
      .update(groups)
      .set({ name, handle: handleOf(name) })
      .where(eq(groups.id, id)),
    ...(members ? writeGroupMembers(db, id, members) : []),
  ]);
  return readGroup(context, id);
}

export async function deleteGroup(context: Context, id: string): Promise<Group> {
  requireAdmin(context.actor, "admin");
  const db = recordsOf(context.env);
  const group = await readGroup(context, id);
  await requireNotExcepted(context, group);
  await administer(context, { type: "group.deleted", subject: id, data: { name: group.name } }, [
    ...writeGroupMembers(db, id, []),
    db.delete(groups).where(eq(groups.id, id)),
  ]);
  return group;
}

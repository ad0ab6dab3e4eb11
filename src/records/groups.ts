import { and, count, eq, inArray, isNull, not, or, type SQL, sql } from "drizzle-orm";
import type { Group } from "../contract/route.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { Addressee, Directory, Memberships } from "../rules/ask/routing.ts";
import type { Roster } from "../rules/policy/route-warnings.ts";
import { iso } from "../rules/time.ts";
import { listOf, type Records, type Write } from "./database.ts";
import { isPresent } from "./members.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { agents, members } from "./schema/access.ts";
import { groupMembers, groups } from "./schema/groups.ts";
import { asks } from "./schema/records.ts";

/** In a query on `members`: the handles of the row's member's groups, as a JSON array. */
export const groupsOfMember = sql<string>`(select json_group_array(handle) from group_members
  join groups on groups.id = group_id where member_id = members.id)`;

const groupColumns = {
  id: groups.id,
  name: groups.name,
  createdAt: groups.createdAt,
  members: sql<string>`(select json_group_array(member_id) from group_members where group_id = groups.id)`,
};

function viewGroup(row: { id: string; name: string; createdAt: number; members: string }): Group {
  return { ...row, members: JSON.parse(row.members), createdAt: iso(row.createdAt) };
}

export async function findGroup(db: Records, id: string): Promise<Group | null> {
  const row = await db.select(groupColumns).from(groups).where(eq(groups.id, id)).get();
  return row ? viewGroup(row) : null;
}

export async function pageOfGroups(db: Records, { cursor, limit }: PageQuery): Promise<Page<Group>> {
  const rows = await db
    .select(groupColumns)
    .from(groups)
    .where(olderThan(groups, cursor))
    .orderBy(...newestFirst(groups))
    .limit(limit + 1);
  return paged(rows, limit, viewGroup);
}

/** Every group, without its members. There are at most a few hundred. */
export function groupNames(db: Records) {
  const { id, name, handle } = groups;
  return db.select({ id, name, handle }).from(groups).where(sql`handle > ''`).orderBy(handle);
}

/** Every group and then every member, each in order of name. */
export async function everyoneToRouteTo(db: Records): Promise<Addressee[]> {
  const [teams, people] = await db.batch([
    groupNames(db),
    db
      .select({ id: members.id, name: members.name })
      .from(members)
      .where(isPresent)
      .orderBy(...newestFirst(members)),
  ]);
  people.sort((a, b) => a.name.localeCompare(b.name));
  return [
    ...teams.map(({ handle, name }) => ({ id: handle, name, isGroup: true })),
    ...people.map((member) => ({ ...member, isGroup: false })),
  ];
}

export function writeGroupMembers(db: Records, groupId: string, memberIds: string[]): Write[] {
  return [
    db.delete(groupMembers).where(eq(groupMembers.groupId, groupId)),
    db
      .insert(groupMembers)
      .select(sql`select distinct ${groupId}, value from ${listOf(memberIds)} where true`),
  ];
}

function isAmong(addressees: string[]): SQL | undefined {
  const inGroups = sql`${members.id} in (select member_id from group_members
    where group_id in (select id from groups where handle in ${listOf(addressees)}))`;
  return or(inArray(members.id, listOf(addressees)), inGroups);
}

/** Who these addressees are, and how many people they come to, in one round trip however many that is. */
export async function lookUpAddressees(db: Records, to: string[], except: string[]): Promise<Directory> {
  const named = listOf([...to, ...except]);
  const present = sql`+${members.removedAt} is null`;
  const [people, teams, [reach]] = await db.batch([
    db
      .select({ id: members.id, name: members.name, role: members.role })
      .from(members)
      .where(and(inArray(members.id, named), present)),
    db
      .select({ id: groups.id, name: groups.name, handle: groups.handle })
      .from(groups)
      .where(inArray(groups.handle, named)),
    db
      .select({ people: count() })
      .from(members)
      .where(and(isAmong(to), not(isAmong(except) ?? sql`false`), present)),
  ]);
  return { members: people, groups: teams, people: reach?.people ?? 0 };
}

/** The groups that these members are in now. One who has been removed has null. */
export async function membershipsOf(db: Records, memberIds: string[]): Promise<Memberships> {
  if (memberIds.length === 0) return {};
  const rows = await db
    .select({ id: members.id, groups: groupsOfMember })
    .from(members)
    .where(and(inArray(members.id, listOf(memberIds)), isPresent));
  const found = new Map(rows.map(({ id, groups }) => [id, JSON.parse(groups)]));
  return Object.fromEntries(memberIds.map((id) => [id, found.get(id) ?? null]));
}

export async function rosterOf(db: Records, addressees: string[]): Promise<Roster> {
  const named = listOf(addressees);
  const [people, teams] = await db.batch([
    db
      .select({ id: members.id })
      .from(members)
      .where(and(inArray(members.id, named), sql`+${members.removedAt} is null`)),
    db
      .select({ handle: groups.handle, members: groupColumns.members })
      .from(groups)
      .where(inArray(groups.handle, named)),
  ]);
  return new Map([
    ...people.map(({ id }): [string, string[]] => [id, [id]]),
    ...teams.map((team): [string, string[]] => [team.handle, JSON.parse(team.members)]),
  ]);
}

/** The agents that may name some group, in a rule or in their `groups`. */
export function agentsThatRoute(db: Records) {
  const { id, name, toolPolicy, groups: granted } = agents;
  return db
    .select({ id, name, toolPolicy, granted })
    .from(agents)
    .where(and(isNull(agents.revokedAt), sql`(${granted} != '[]' or instr(${toolPolicy}, '"route":'))`));
}

/** An escalation that is still to come counts too. */
export function countOpenAsksNaming(db: Records, handle: string): Promise<number> {
  const names = sql`exists (select 1 from json_tree(${asks.record}, '$.route') where atom = ${handle})`;
  return db.$count(asks, and(eq(asks.status, "pending"), sql`${asks.route} is not null`, names));
}

/** The `except` lists of the routes in agents' policies and on open asks. */
export async function exceptedByRoutes(db: Records): Promise<string[]> {
  const rows = await db.all<{ value: string }>(sql`
    select excepted.value from agents, json_each(tool_policy) rule, json_each(rule.value, '$.route.except') excepted
      where revoked_at is null
    union select value from asks, json_each(route, '$.except') where status = 'pending'`);
  return rows.map(({ value }) => value);
}

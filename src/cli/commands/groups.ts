import type { Command } from "commander";
import { everyItem, type Holdpoint } from "../../client/index.ts";
import type { Member } from "../../contract/access.ts";
import type { Group } from "../../contract/route.ts";
import { describeUses, LOSES_ITS_PEOPLE } from "../../rules/group-uses.ts";
import { allMembers, named } from "../addressees.ts";
import { connectMember } from "../connection.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { oneLine, print, printJson, progress } from "../terminal.ts";

type Flags = JsonFlag & { force?: boolean };

function entry({ id, name, members }: Group, known: Member[]): string {
  const names = known.flatMap((member) => (members.includes(member.id) ? oneLine(member.name) : []));
  return `${id}  ${oneLine(name)}\n  ${names.sort().join(", ") || "No members"}`;
}

async function load() {
  const client = connectMember();
  const groups: Group[] = [];
  for await (const group of everyItem((cursor) => client.groups.list({ cursor }))) groups.push(group);
  const members = await allMembers(client);
  return {
    client,
    groups,
    members,
    find: (given: string) => named(groups, given.replace(/^group:/i, ""), "group"),
    idsOf: (given: string[]) => given.map((one) => named(members, one, "member").id),
    show: (group: Group, { json }: Flags) => (json ? printJson(group) : print(entry(group, members))),
  };
}

async function requireUnused(client: Holdpoint, { id }: Group, { force }: Flags): Promise<void> {
  const used = force ? [] : describeUses(await client.groups.uses(id)).map((line) => oneLine(line));
  if (used.length > 0)
    throw new Error([...used, LOSES_ITS_PEOPLE, "Nothing was changed. Add --force to go ahead."].join("\n"));
}

export function registerGroups(program: Command): void {
  const groups = program
    .command("groups")
    .description("manage the groups that asks are routed to; this is for admins")
    .addHelpText(
      "after",
      examples("holdpoint groups create finance Fay Finn", "holdpoint groups add finance Flo"),
    );
  const command = (usage: string, description: string, isDefault = false) =>
    groups.command(usage, { isDefault }).description(description).addOption(jsonOption());

  command("list", "list them, with their members", true).action(async ({ json }: Flags) => {
    const { groups: items, members } = await load();
    if (json) await printJson({ items, next: null });
    else if (items.length > 0) await print(items.map((group) => entry(group, members)).join("\n"));
    else progress("There is no group. Make one: holdpoint groups create NAME MEMBER…");
  });
  command("create <name> [members...]", "make one; give members by name or id").action(
    async (name: string, given: string[], flags: Flags) => {
      const { client, idsOf, show } = await load();
      await show(await client.groups.create({ name, members: idsOf(given) }), flags);
    },
  );
  for (const [verb, description] of [
    ["add", "put members in one"],
    ["remove", "take members out of one"],
  ]) {
    command(`${verb} <group> <members...>`, String(description)).action(
      async (name: string, given: string[], flags: Flags) => {
        const { client, find, idsOf, show } = await load();
        const [group, ids] = [find(name), idsOf(given)];
        const others = group.members.filter((id) => !ids.includes(id));
        await show(
          await client.groups.update(group.id, { members: verb === "add" ? [...others, ...ids] : others }),
          flags,
        );
      },
    );
  }
  command("rename <group> <name>", "rename one")
    .option("--force", "even if routes name it")
    .action(async (old: string, name: string, flags: Flags) => {
      const { client, find, show } = await load();
      const group = find(old);
      if (name.trim().toLowerCase() !== group.name.toLowerCase()) await requireUnused(client, group, flags);
      await show(await client.groups.update(group.id, { name }), flags);
    });
  command("delete <group>", "delete one")
    .option("--force", "even if routes name it")
    .action(async (name: string, flags: Flags) => {
      const { client, find } = await load();
      await requireUnused(client, find(name), flags);
      const group = await client.groups.delete(find(name).id);
      await (flags.json ? printJson(group) : print(`Deleted: ${oneLine(group.name)}`));
    });
}

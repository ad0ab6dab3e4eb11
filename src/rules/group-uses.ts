import type { GroupUses } from "../contract/route.ts";

/** What would lose a group if it were renamed or deleted, a sentence each. */
export function describeUses({ rules, agents, openAsks }: GroupUses): string[] {
  const asks = openAsks === 1 ? "1 open ask names it" : `${openAsks} open asks name it`;
  return [
    ...rules.map(
      ({ agent, number, title }) =>
        `Rule ${number} of ${agent ? `the policy of ${agent.name}` : "the workspace's policy"} names it: ${title}`,
    ),
    ...agents.map(({ name }) => `${name} may route its own asks to it.`),
    ...(openAsks > 0 ? [`${asks}.`] : []),
  ];
}

export const LOSES_ITS_PEOPLE = "Routes name a group by its name, so these would lose its people.";

import { z } from "zod";
import { AskQuery } from "../../contract/ask.ts";
import { parse } from "../../contract/errors.ts";
import type { OpenFilter, OpenGroup } from "../../records/inbox.ts";
import { WORDS } from "../../rules/card/words.ts";
import { Icon } from "../ui/icon.tsx";
import type { WebContext } from "../web.ts";

interface Filter {
  /** Its query parameter. */
  name: keyof OpenFilter;
  title: string;
  /** The value that finds these asks, and what to call it. A filter without this is only on or off. */
  choiceFor?: (group: OpenGroup) => { value: string; label: string } | null;
}

const FILTERS: Filter[] = [
  { name: "kind", title: "Kind", choiceFor: ({ kind }) => ({ value: kind, label: WORDS[`kind.${kind}`] }) },
  {
    name: "agentId",
    title: "Agent",
    choiceFor: (group) => ({ value: group.agentId, label: group.agentName }),
  },
  {
    name: "task",
    title: "Task",
    choiceFor: ({ task }) => (task === null ? null : { value: task, label: task }),
  },
  { name: "whose", title: "Routed to others" },
];

const MOST_CHOICES = 12;

const Query = AskQuery.extend({ whose: z.literal("others").optional() });

export function filterOf(c: WebContext): OpenFilter {
  const given = Object.fromEntries(FILTERS.map(({ name }) => [name, c.req.query(name) || undefined]));
  const query = parse(Query, given);
  return Object.fromEntries(FILTERS.flatMap(({ name }) => (query[name] ? [[name, query[name]]] : [])));
}

export const isFiltered = (filter: OpenFilter): boolean =>
  FILTERS.some(({ name }) => filter[name] !== undefined);

function pathOf(filter: OpenFilter, changed: Filter["name"], value?: string): string {
  const given = Object.entries({ ...filter, [changed]: value }).filter(([, kept]) => kept !== undefined);
  return given.length > 0
    ? `/?${new URLSearchParams(given.map(([name, kept]) => [name, String(kept)]))}`
    : "/";
}

/** The commonest first. */
function choicesOf({ choiceFor }: Filter, groups: OpenGroup[]) {
  const choices = new Map<string, { value: string; label: string; open: number }>();
  for (const group of groups) {
    const choice = choiceFor?.(group);
    if (choice)
      choices.set(choice.value, { ...choice, open: group.open + (choices.get(choice.value)?.open ?? 0) });
  }
  return [...choices.values()].sort((a, b) => b.open - a.open).slice(0, MOST_CHOICES);
}

export interface FilterProps {
  filter: OpenFilter;
  /** Of the asks that the filter finds. */
  groups: OpenGroup[];
}

/** Links that narrow the list. */
export function Choices({ filter, groups }: FilterProps) {
  return (
    <>
      {FILTERS.filter(({ name }) => filter[name] === undefined).map((each) => {
        const choices = choicesOf(each, groups);
        if (choices.length === 0) return null;
        return (
          <nav class="cluster" aria-label={`Filter by ${each.title.toLowerCase()}`}>
            <span class="hint">{each.title}</span>
            {choices.map(({ value, label, open }) => (
              <a class="button chip" href={pathOf(filter, each.name, value)}>
                <bdi class="one-line">{label}</bdi> <span class="muted">{open}</span>
              </a>
            ))}
          </nav>
        );
      })}
    </>
  );
}

/** Outside the other filters, which a short inbox does not show. */
export function OthersLink({ filter, count }: { filter: OpenFilter; count: number }) {
  if (count === 0 || filter.whose) return null;
  return (
    <a class="button chip" href={pathOf({}, "whose", "others")}>
      Routed to others <span class="muted">{count}</span>
    </a>
  );
}

/** The filters that are on, each as a link that turns it off. */
export function Chosen({ filter, groups }: FilterProps) {
  return (
    <>
      {FILTERS.filter(({ name }) => filter[name] !== undefined).map((each) => {
        const label = choicesOf(each, groups)[0]?.label ?? String(filter[each.name]);
        return (
          <a class="button chip" href={pathOf(filter, each.name)}>
            <span class="visually-hidden">Remove the filter</span>
            <bdi class="one-line">{each.choiceFor ? `${each.title}: ${label}` : each.title}</bdi>
            <Icon name="cross" />
          </a>
        );
      })}
    </>
  );
}

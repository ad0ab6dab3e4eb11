import { Hono } from "hono";
import { listAgents } from "../../actions/agents.ts";
import { managedPolicy } from "../../actions/policies.ts";
import { toolStatistics } from "../../actions/tool-statistics.ts";
import type { Agent } from "../../contract/access.ts";
import { parse } from "../../contract/errors.ts";
import { ToolPolicy } from "../../contract/tool-policy.ts";
import { type OftenApproved, StatisticsQuery, type ToolStatistics } from "../../contract/tool-statistics.ts";
import { parseJsonText } from "../../rules/json.ts";
import { versionOf } from "../../rules/policy/editing.ts";
import { CALL_KINDS, describeCounts, describeSeconds } from "../../rules/policy/reports.ts";
import { safeText } from "../../rules/visible.ts";
import { mayChange } from "../agents/frame.tsx";
import { ManageForm } from "../manage/controls.tsx";
import { counted, optionsOf, whole } from "../manage/lists.tsx";
import { field, managePage, onSubmit, param, parseFields, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/field.tsx";
import { Empty, Notice } from "../ui/notice.tsx";
import { Disclosure, PageHeader, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import type { Web } from "../web.ts";
import { BarChart } from "./chart.tsx";
import { STATISTICS_PATH } from "./frame.tsx";
import { save } from "./saving.tsx";

const COUNT_STEPS = [1, 10, 100, 1000, 10_000].flatMap((power) =>
  [1, 2, 3, 4, 5, 8].map((digit) => digit * power),
);
const SECOND_STEPS = [5, 15, 30, 120, 300, 600, 1200, 1800, 7200, 21_600, 43_200, 172_800];

const dayOf = (date: string) =>
  new Date(date).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

function Filters({ agents, query }: { agents: Agent[]; query: StatisticsQuery }) {
  const periods = [...new Set([7, 14, 30, query.days])].sort((a, b) => a - b);
  return (
    <form class="period" method="get" action={STATISTICS_PATH}>
      <Select
        label="Agent"
        hideLabel
        name="agentId"
        value={query.agentId ?? ""}
        options={[["", "All agents"], ...optionsOf(agents)]}
      />
      <Select
        label="Period"
        hideLabel
        name="days"
        value={String(query.days)}
        options={periods.map((days) => [String(days), counted(days, "day")])}
      />
      <Button>Show</Button>
    </form>
  );
}

function Charts({ statistics: { days, total } }: { statistics: ToolStatistics }) {
  const seconds = total.medianAnswerSeconds;
  const lastPartial = days.findLast(({ partial }) => partial);
  return (
    <div>
      <Section title="Calls by day">
        <Panel>
          <ul class="legend">
            {CALL_KINDS.map((kind) => (
              <li class={kind}>
                <strong>{total[kind].toLocaleString("en")}</strong> {kind}
              </li>
            ))}
          </ul>
          <BarChart
            description={`Calls on each day. In all, ${describeCounts(total)}. The figures for each day follow.`}
            bars={days.map((day) => ({
              label: dayOf(day.date),
              title: describeCounts(day),
              parts: CALL_KINDS.map((kind) => ({ kind, value: day[kind] })),
            }))}
            steps={COUNT_STEPS}
            format={(count) => count.toLocaleString("en")}
          />
          {lastPartial && (
            <Notice>
              Some calls up to {dayOf(lastPartial.date)} are not counted: there were too many to read, or
              their asks are past retention.
            </Notice>
          )}
          <p class="hint">
            A standing approval covered those remembered, and a rule settled those allowed and denied. Days
            are in UTC.
          </p>
          <Disclosure summary="The figures for each day">
            <dl class="figures">
              {days.toReversed().map((day) => (
                <>
                  <dt>{dayOf(day.date)}</dt>
                  <dd>{describeCounts(day)}</dd>
                </>
              ))}
            </dl>
          </Disclosure>
        </Panel>
      </Section>
      {seconds !== null && (
        <Section title="Time to an answer">
          <Panel>
            <p>
              Half were answered within <strong>{describeSeconds(seconds)}</strong>.
            </p>
            <BarChart
              description="The median time to an answer on each day, as listed in the figures for each day."
              bars={days.map(({ date, medianAnswerSeconds: value }) => ({
                label: dayOf(date),
                title: value === null ? "no answers" : describeSeconds(value),
                parts: [{ kind: "asked", value: value ?? 0 }],
              }))}
              steps={SECOND_STEPS}
              format={describeSeconds}
            />
          </Panel>
        </Section>
      )}
    </div>
  );
}

function Suggestion({
  item,
  mayAdd,
  query,
}: {
  item: OftenApproved;
  mayAdd: boolean;
  query: StatisticsQuery;
}) {
  const { agent, count, rules, askId } = item;
  const label = safeText(item.label);
  const detail = (
    <>
      Approved {count} times for <bdi>{agent.name}</bdi>.{" "}
      {rules.length === 0 ? "No rule is safe to suggest." : !mayAdd && "Its operator can add the rule."}
    </>
  );
  return (
    <Row href={`/asks/${askId}`} title={label} detail={detail}>
      {mayAdd && rules.length > 0 && (
        <ManageForm
          action={`${STATISTICS_PATH}/${agent.id}/${versionOf(rules)}`}
          buttons={
            <Button tone="quiet" aria-label={`Add rule: ${label}, for ${agent.name}`}>
              Add rule
            </Button>
          }
        >
          <input type="hidden" name="add" value={JSON.stringify(rules)} />
          <input type="hidden" name="agentId" value={query.agentId ?? ""} />
          <input type="hidden" name="days" value={query.days} />
        </ManageForm>
      )}
    </Row>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const given = (name: string) => refusal?.typed.get(name) || c.req.query(name) || undefined;
  const query = parseFields(
    StatisticsQuery,
    { agentId: given("agentId"), days: given("days") },
    { days: "Days" },
  );
  const [statistics, agents] = await Promise.all([
    toolStatistics(context, query),
    whole((page) => listAgents(context, page)),
  ]);
  const { total, oftenApproved, oftenApprovedTruncated } = statistics;
  const managed = new Set(agents.filter((agent) => mayChange(c, agent)).map(({ id }) => id));
  return managePage(
    c,
    { title: "Tool calls", section: "agents" },
    refusal,
    <>
      <PageHeader title="Tool calls" back={{ href: "/agents", label: "Agents" }} />
      <Filters agents={agents} query={query} />
      {CALL_KINDS.every((kind) => total[kind] === 0) ? (
        <Empty title="No tool calls in this period" icon="dash">
          The calls that an agent asks about, and those that its policy settles, are counted here.
        </Empty>
      ) : (
        <div class="columns">
          <Charts statistics={statistics} />
          <Section title="Most often approved">
            {oftenApproved.length === 0 ? (
              <p class="panel muted">Nothing that is still asked has been approved more than once.</p>
            ) : (
              <div class="with-replay">
                <Rows>
                  {oftenApproved.map((item) => (
                    <Suggestion item={item} mayAdd={managed.has(item.agent.id)} query={query} />
                  ))}
                </Rows>
              </div>
            )}
            <p class="hint aside">
              A rule for commands or files comes with rules that still ask about secrets and risky options.
              {oftenApprovedTruncated &&
                " There were too many approvals to read them all, so these are from the newest."}
            </p>
          </Section>
        </div>
      )}
    </>,
  );
};

export const statisticsRoutes = new Hono<Web>();

statisticsRoutes.get("/", (c) => view(c));

// `:suggestion` is not read. It only gives each of the page's forms its own address.
statisticsRoutes.post(
  "/:id/:suggestion",
  onSubmit(view, async (c, form) => {
    const policy = await managedPolicy(c.var.context, param(c));
    const add = parse(ToolPolicy, parseJsonText(field(form, "add")));
    return save(c, form, { policy, change: { add }, said: "The rule is added, after the others." });
  }),
);

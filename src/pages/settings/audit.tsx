import { Hono } from "hono";
import { listAgents } from "../../actions/agents.ts";
import { auditTable, listAudit, wholeAudit } from "../../actions/audit.ts";
import { listMembers } from "../../actions/members.ts";
import { type AuditEvent, AuditFilter, AuditQuery } from "../../contract/audit.ts";
import { Problem } from "../../contract/errors.ts";
import type { Named } from "../../contract/values.ts";
import { csv } from "../../http/csv.ts";
import { jsonLines } from "../../http/json-lines.ts";
import { requireAdmin } from "../../rules/access.ts";
import { groundsOf, loggedName } from "../../rules/audit.ts";
import { safeText } from "../../rules/visible.ts";
import { explain } from "../errors.tsx";
import { Pager, whole } from "../manage/lists.tsx";
import { parseFields } from "../manage/submission.tsx";
import { LinkButton } from "../ui/button.tsx";
import { Empty, Notice } from "../ui/notice.tsx";
import { Disclosure, Live, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web, WebContext } from "../web.ts";
import { ChangeList, changedFields } from "./audit-changes.tsx";
import { AuditFilters, FILTER_LABELS } from "./audit-filters.tsx";
import { GroundList } from "./audit-grounds.tsx";
import { headlineOf, pageOfSubject } from "./audit-words.ts";
import { DOORS } from "./doors.ts";
import { settingsPage, settingsPath } from "./frame.tsx";

function Entry({
  event,
  known,
  names,
}: {
  event: AuditEvent;
  known: Named[];
  names: Record<string, string>;
}) {
  const { by, via, subject, agentId, task, data } = event;
  const nameOf = (id: string | null) =>
    id === by?.id ? undefined : known.find((one) => one.id === id)?.name;
  const about = nameOf(subject) ?? nameOf(agentId) ?? (typeof data.name === "string" ? data.name : undefined);
  const grounds = groundsOf(event, names);
  const link = pageOfSubject(event);
  const summary = (
    <>
      <span class="fold-title">
        <span>
          {headlineOf(event)}
          {[about, safeText(grounds.tool), task, changedFields(event)].map(
            (name) =>
              name && (
                <span class="muted">
                  {" "}
                  · <bdi>{name}</bdi>
                </span>
              ),
          )}
        </span>
        <span class="hint">
          <bdi>{by ? loggedName(by) : "Holdpoint"}</bdi>
          {via && ` · ${DOORS[via].label}`}
        </span>
      </span>
      <span class="hint fold-end">
        <Time at={event.at} />
      </span>
    </>
  );
  return (
    <Disclosure id={`event-${event.id}`} summary={summary}>
      <GroundList grounds={grounds} />
      <ChangeList event={event} known={known} />
      <pre class="record">{JSON.stringify(event, null, 2)}</pre>
      {link && (
        <div class="actions">
          <LinkButton href={link.href}>{link.label}</LinkButton>
        </div>
      )}
    </Disclosure>
  );
}

/** An empty field of the form is no filter. */
function filtersOf(c: WebContext): Record<string, string> {
  const given = Object.keys(FILTER_LABELS).map((name) => [name, c.req.query(name)?.trim()]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

async function entries(c: WebContext, known: Named[]) {
  try {
    const query = parseFields(AuditQuery, { ...filtersOf(c), cursor: c.req.query("cursor") }, FILTER_LABELS);
    const { items, next } = await listAudit(c.var.context, query);
    if (items.length === 0) return <Empty title="No event matches" icon="dash" />;
    const names = Object.fromEntries(known.map(({ id, name }) => [id, name]));
    return (
      <>
        <div class="folds">
          {items.map((event) => (
            <Entry event={event} known={known} names={names} />
          ))}
        </div>
        <Pager next={next} />
      </>
    );
  } catch (error) {
    if (!(error instanceof Problem && error.code === "invalid")) throw error;
    return <Notice tone="danger">{explain(error)}</Notice>;
  }
}

export const auditRoutes = new Hono<Web>();

auditRoutes.get("/audit", async (c) => {
  const { context } = c.var;
  requireAdmin(context.actor, "admin");
  const given = filtersOf(c);
  const filtered = Object.keys(given).length > 0;
  const [members, agents] = await Promise.all([
    whole((query) => listMembers(context, { ...query, include: "removed" })),
    whole((query) => listAgents(context, { ...query, include: "revoked" })),
  ]);
  const download = (
    <div class="cluster">
      <LinkButton href={`${settingsPath("audit")}.jsonl?${new URLSearchParams(given)}`} download="">
        Download JSON Lines
      </LinkButton>
      <LinkButton
        href={`${settingsPath("audit")}.csv?${new URLSearchParams(given)}`}
        download=""
        aria-label="Download CSV"
      >
        CSV
      </LinkButton>
    </div>
  );
  return settingsPage(
    c,
    "audit",
    <>
      <div class="folds">
        <Disclosure summary="Filters" open={filtered}>
          <AuditFilters given={given} members={members} agents={agents} />
        </Disclosure>
      </div>
      <Section title={filtered ? "Matching events" : "Every event"} aside={download}>
        <Live id="events">{await entries(c, [...members, ...agents])}</Live>
      </Section>
    </>,
  );
});

auditRoutes.get("/audit.jsonl", (c) =>
  jsonLines(
    wholeAudit(c.var.context, parseFields(AuditFilter, filtersOf(c), FILTER_LABELS)),
    "holdpoint-audit.jsonl",
  ),
);

auditRoutes.get("/audit.csv", (c) =>
  csv(
    auditTable(c.var.context, parseFields(AuditFilter, filtersOf(c), FILTER_LABELS)),
    "holdpoint-audit.csv",
  ),
);

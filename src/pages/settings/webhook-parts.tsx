import { invalid } from "../../contract/errors.ts";
import type { Named } from "../../contract/values.ts";
import { type Webhook, type WebhookFormat, WebhookType } from "../../contract/webhook.ts";
import { checkHeaders } from "../../rules/webhook-headers.ts";
import { Group } from "../manage/controls.tsx";
import { counted } from "../manage/lists.tsx";
import { field, type Values } from "../manage/submission.tsx";
import { Badge } from "../ui/badge.tsx";
import { Choice, Field, Select, TextArea } from "../ui/field.tsx";
import { Row } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import { settingsPath } from "./frame.tsx";

export const webhookPath = (id: string): string => `${settingsPath("webhooks")}/${id}`;

export function WebhookBadge({ webhook }: { webhook: Webhook }) {
  if (!webhook.enabled) return <Badge>Off</Badge>;
  if (webhook.warning) return <Badge tone="warn">Missing events</Badge>;
  return webhook.failingSince ? <Badge tone="danger">Failing</Badge> : <Badge tone="good">On</Badge>;
}

export function followed({ agentId }: Webhook, agents: Named[]): string {
  return agentId === null
    ? "Every agent"
    : (agents.find(({ id }) => id === agentId)?.name ?? "A former agent");
}

export function WebhookRow({ webhook, agents }: { webhook: Webhook; agents: Named[] }) {
  const { id, url, events, failingSince, lastError, warning } = webhook;
  const { host, pathname } = new URL(url);
  const detail =
    warning ??
    (failingSince ? (
      <>
        {lastError} First failed <Time at={failingSince} />.
      </>
    ) : (
      <>
        <bdi>{followed(webhook, agents)}</bdi> ·{" "}
        {events.length === WebhookType.options.length ? "All events" : counted(events.length, "event")}
      </>
    ));
  return (
    <Row href={webhookPath(id)} title={host + pathname.replace(/\/$/, "")} detail={detail}>
      <WebhookBadge webhook={webhook} />
    </Row>
  );
}

export const eventValues = (events: readonly string[]) =>
  events.map((type): [string, string] => ["events", type]);

export function UrlField({ values }: { values: Values }) {
  return (
    <Field
      label="URL"
      name="url"
      type="url"
      value={values.text("url")}
      placeholder="https://example.com/holdpoint"
      required
      autocomplete="off"
    />
  );
}

export function EventChoices({ values }: { values: Values }) {
  return (
    <Group legend="Events">
      <div class="tiles-of-choices">
        {WebhookType.options.map((type) => (
          <Choice label={type} name="events" value={type} checked={values.has("events", type)} />
        ))}
      </div>
    </Group>
  );
}

const FORMATS: [WebhookFormat, string][] = [
  ["standard", "Standard Webhooks"],
  ["github", "GitHub repository_dispatch"],
];

export function RequestFields({ values, headerNames = [] }: { values: Values; headerNames?: string[] }) {
  const stored = headerNames.length > 0;
  return (
    <>
      <Select label="Format" name="format" value={values.text("format")} options={FORMATS} />
      <TextArea
        label={stored ? "Replace its headers" : "Headers"}
        name="headers"
        value={values.text("headers")}
        placeholder="Authorization: Bearer …"
        hint={`One on each line. ${stored ? `Leave this empty to keep ${headerNames.join(", ")}.` : "They are stored encrypted, and never shown again."}`}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
      />
      {stored && <Choice label="Remove its headers" name="noHeaders" checked={values.has("noHeaders")} />}
    </>
  );
}

/** Nothing if the form leaves them as they are. */
export function readHeaders(form: URLSearchParams): Record<string, string> | undefined {
  const lines = field(form, "headers")
    .split(/[\r\n]+/)
    .filter((line) => line.trim());
  if (lines.length === 0) return form.has("noHeaders") ? {} : undefined;
  return checkHeaders(
    lines.map((line) => {
      const colon = line.indexOf(":");
      return [line.slice(0, Math.max(colon, 0)), line.slice(colon + 1)];
    }),
  );
}

export function readTarget(form: URLSearchParams): { url: string; events: string[]; format?: string } {
  const events = form.getAll("events");
  if (events.length === 0) throw invalid("events", "Events: Tick at least one.");
  return { url: field(form, "url"), events, format: field(form, "format") || undefined };
}

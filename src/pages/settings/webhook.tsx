import { Hono } from "hono";
import { listAgents } from "../../actions/agents.ts";
import {
  changeWebhook,
  deleteWebhook,
  listWebhookAttempts,
  readWebhook,
  redeliverWebhook,
  rotateWebhookSecret,
  testWebhook,
} from "../../actions/webhooks.ts";
import { invalid } from "../../contract/errors.ts";
import { RotationInput, WebhookChange, type WebhookDetail } from "../../contract/webhook.ts";
import { requireConfirmation } from "../manage/confirmation.tsx";
import { FoldedForm, Irreversible } from "../manage/controls.tsx";
import { editsIn, Opened } from "../manage/edits.tsx";
import { FIELD_LABELS } from "../manage/field-words.ts";
import { done } from "../manage/flash.ts";
import { counted, whole } from "../manage/lists.tsx";
import { Made } from "../manage/made.tsx";
import { field, onSubmit, param, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Select } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { Live, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { reportAttempt } from "./attempt-report.ts";
import { detailPage, settingsPath } from "./frame.tsx";
import { Attempts } from "./webhook-attempts.tsx";
import {
  EventChoices,
  eventValues,
  followed,
  RequestFields,
  readHeaders,
  readTarget,
  UrlField,
  WebhookBadge,
  webhookPath,
} from "./webhook-parts.tsx";

const ATTEMPTS_SHOWN = 20;

const OVERLAPS: [string, string][] = [
  ["86400", "For a day"],
  ["604800", "For a week"],
  ["0", "Not at all"],
];

function Management({
  webhook: { id, url, events, enabled, format, headerNames, previousSecretUntil, waiting },
}: {
  webhook: WebhookDetail;
}) {
  const path = webhookPath(id);
  const values = useValues(path, [
    ["url", url],
    ["format", format],
    ["enabled", enabled ? "on" : ""],
    ...eventValues(events),
  ]);
  return (
    <Section title="Manage">
      <div class="folds">
        <FoldedForm summary="Edit" action={path} buttons={<Button tone="primary">Save</Button>}>
          <Opened action={path} stored={{ url, events, enabled, format }} />
          <Choice label="Send events" name="enabled" checked={values.has("enabled")} />
          <UrlField values={values} />
          <EventChoices values={values} />
          <RequestFields values={values} headerNames={headerNames} />
        </FoldedForm>
        <FoldedForm
          summary="Rotate the secret"
          action={`${path}/rotate`}
          buttons={<Button>Make a new secret</Button>}
        >
          <Select label="Keep signing with the old one too" name="overlapSeconds" options={OVERLAPS} />
        </FoldedForm>
        <Irreversible summary="Delete" action={`${path}/delete`} confirm="Delete for good">
          <Live id="dropped">
            {waiting > 0
              ? `This drops the ${counted(waiting, "event")} still waiting to be delivered, and the log of attempts.`
              : "No event is waiting. The log of attempts is dropped."}
          </Live>
        </Irreversible>
      </div>
      {previousSecretUntil && (
        <p class="hint aside">
          The old secret stops signing <Time at={previousSecretUntil} due />.
        </p>
      )}
    </Section>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const [webhook, attempts, agents] = await Promise.all([
    readWebhook(context, param(c)),
    listWebhookAttempts(context, param(c), { cursor: c.req.query("cursor"), limit: ATTEMPTS_SHOWN }),
    whole((query) => listAgents(context, query)),
  ]);
  const content = (
    <>
      <Made from="secret" label="signing secret">
        Copy it now: it is not shown again. Your receiver checks each request with it, as Standard Webhooks
        describes.
      </Made>
      <Live id="trouble">
        {webhook.warning && <Notice tone="warn">{webhook.warning}</Notice>}
        {!webhook.enabled && (
          <Notice tone="warn">
            {webhook.lastError} It is off, and is sent no events. Edit it to turn it on.
          </Notice>
        )}
        {webhook.enabled && webhook.failingSince && (
          <Notice tone="warn">
            {webhook.lastError} Events are kept, and tried again for about three days.
          </Notice>
        )}
      </Live>
      <div class="columns">
        <Attempts path={webhookPath(webhook.id)} attempts={attempts} />
        <Management webhook={webhook} />
      </div>
    </>
  );
  const detail = (
    <>
      <Live id="standing">
        <WebhookBadge webhook={webhook} />
      </Live>
      <bdi>{followed(webhook, agents)}</bdi>
      <span>{webhook.url}</span>
    </>
  );
  return detailPage(c, "webhooks", { title: new URL(webhook.url).host, detail }, content, refusal);
};

export const webhookRoutes = new Hono<Web>().basePath("/webhooks");

webhookRoutes.get("/:id", (c) => view(c));

webhookRoutes.post(
  "/:id",
  onSubmit(view, async (c, form) => {
    const webhook = await readWebhook(c.var.context, param(c));
    const { edits, conflicts } = editsIn(
      form,
      { ...readTarget(form), enabled: form.has("enabled") },
      webhook,
    );
    const headers = readHeaders(form);
    if (Object.keys(headers ?? {}).length > 0 && !edits.url && field(form, "url") !== webhook.url)
      throw invalid(
        "headers",
        `The URL was changed to ${webhook.url} after you opened this page. Reload it before you give headers.`,
      );
    const change = parseFields(WebhookChange, { ...edits, headers }, FIELD_LABELS);
    const drops = change.enabled === false && webhook.waiting > 0;
    const text = `Turning it off drops the ${counted(webhook.waiting, "event")} still waiting to be delivered.`;
    requireConfirmation(form, drops ? [...conflicts, { about: "drop", text }] : conflicts);
    return done(c, webhookPath((await changeWebhook(c.var.context, param(c), change)).id), "Saved.");
  }),
);

webhookRoutes.post(
  "/:id/rotate",
  onSubmit(view, async (c, form) => {
    const input = parseFields(
      RotationInput,
      { overlapSeconds: Number.parseInt(field(form, "overlapSeconds"), 10) },
      { overlapSeconds: "The old secret" },
    );
    const { webhook, secret } = await rotateWebhookSecret(c.var.context, param(c), input);
    return done(c, webhookPath(webhook.id), "Here is the new signing secret", { secret, from: "secret" });
  }),
);

webhookRoutes.post(
  "/:id/test",
  onSubmit(view, async (c) =>
    reportAttempt(c, webhookPath(param(c)), await testWebhook(c.var.context, param(c))),
  ),
);

webhookRoutes.post(
  "/:id/events/:eventId",
  onSubmit(view, async (c) =>
    reportAttempt(
      c,
      webhookPath(param(c)),
      await redeliverWebhook(c.var.context, param(c), param(c, "eventId")),
    ),
  ),
);

webhookRoutes.post(
  "/:id/delete",
  onSubmit(view, async (c) => {
    await deleteWebhook(c.var.context, param(c));
    return done(c, settingsPath("webhooks"), "The webhook is deleted.");
  }),
);

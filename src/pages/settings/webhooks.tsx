import { Hono } from "hono";
import { listAgents } from "../../actions/agents.ts";
import { createWebhook, listWebhooks } from "../../actions/webhooks.ts";
import { WebhookInput, WebhookType } from "../../contract/webhook.ts";
import { isAdmin, mayManage } from "../../rules/access.ts";
import { ManageForm } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { byName, whole } from "../manage/lists.tsx";
import { field, onSubmit, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/field.tsx";
import { Empty } from "../ui/notice.tsx";
import { Disclosure, Live, Panel, Rows, Section } from "../ui/panel.tsx";
import type { Web } from "../web.ts";
import { settingsPage, settingsPath } from "./frame.tsx";
import {
  EventChoices,
  eventValues,
  RequestFields,
  readHeaders,
  readTarget,
  UrlField,
  WebhookRow,
  webhookPath,
} from "./webhook-parts.tsx";

const HERE = settingsPath("webhooks");

function NewWebhook({ follows }: { follows: [string, string][] }) {
  const values = useValues(HERE, eventValues(WebhookType.options));
  if (follows.length === 0) {
    return (
      <p class="hint">
        A webhook follows an agent that you operate. <a href="/agents">Create one</a> first.
      </p>
    );
  }
  return (
    <ManageForm action={HERE} buttons={<Button tone="primary">Add webhook</Button>}>
      <UrlField values={values} />
      <Select label="Follows" name="agentId" value={values.text("agentId")} options={follows} />
      <Disclosure
        summary="Choose events"
        open={!WebhookType.options.every((type) => values.has("events", type))}
      >
        <EventChoices values={values} />
      </Disclosure>
      <Disclosure
        summary="Format and headers"
        open={values.has("format", "github") || values.text("headers") !== ""}
      >
        <RequestFields values={values} />
      </Disclosure>
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const [webhooks, agents] = await Promise.all([
    whole((query) => listWebhooks(context, query)),
    whole((query) => listAgents(context, query)),
  ]);
  const follows = byName(agents.filter((agent) => mayManage(context.actor, agent))).map(
    ({ id, name }): [string, string] => [id, name],
  );
  if (isAdmin(context.actor)) follows.unshift(["", "Every agent"]);
  const content = (
    <div class="columns">
      <Live id="webhooks">
        <Section title="Webhooks">
          {webhooks.length === 0 ? (
            <Empty title="No webhooks" icon="play">
              A webhook tells your server what happened, such as that a blocked task is ready to resume.
            </Empty>
          ) : (
            <Rows>
              {webhooks.map((webhook) => (
                <WebhookRow webhook={webhook} agents={agents} />
              ))}
            </Rows>
          )}
        </Section>
      </Live>
      <Section title="New webhook">
        <Panel>
          <NewWebhook follows={follows} />
        </Panel>
      </Section>
    </div>
  );
  return settingsPage(c, "webhooks", content, refusal);
};

export const webhooksRoutes = new Hono<Web>();

webhooksRoutes.get("/webhooks", (c) => view(c));

webhooksRoutes.post(
  "/webhooks",
  onSubmit(view, async (c, form) => {
    const input = parseFields(
      WebhookInput,
      { ...readTarget(form), headers: readHeaders(form), agentId: field(form, "agentId") || null },
      { events: "Events" },
    );
    const { webhook, secret } = await createWebhook(c.var.context, input);
    return done(c, webhookPath(webhook.id), "Here is its signing secret", { secret, from: "secret" });
  }),
);

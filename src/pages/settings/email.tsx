import { Hono } from "hono";
import {
  connectEmail,
  disconnectEmail,
  readEmailServer,
  readOwnEmail,
  removeOwnEmail,
  setOwnEmail,
  testOwnEmail,
} from "../../actions/email.ts";
import {
  type EmailServer,
  EmailServerInput,
  type OwnEmail,
  OwnEmailInput,
} from "../../contract/notifications.ts";
import { isAdmin } from "../../rules/access.ts";
import { FoldedForm, Irreversible, ManageForm, RowAction } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { field, onSubmit, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import type { Web, WebContext } from "../web.ts";
import { reportAttempt } from "./attempt-report.ts";
import { settingsPath } from "./frame.tsx";

const HERE = settingsPath("notifications");
const ADDRESS = "/settings/email/address";
const SERVER = "/settings/email/server";

function Address({ own: { address, confirmedAt, lastError } }: { own: OwnEmail }) {
  const values = useValues(ADDRESS, { address: address ?? "" });
  const state = confirmedAt ? "Confirmed" : "Not confirmed. Open the link in the mail.";
  return (
    <Section title="Email">
      <Panel>
        <ManageForm action={ADDRESS} buttons={<Button>Send a link to confirm</Button>}>
          <Field
            label="Your address"
            hint="A mail links to the card. It never decides."
            name="address"
            type="email"
            autocomplete="email"
            required
            value={values.text("address")}
          />
        </ManageForm>
      </Panel>
      <Live id="email-address">
        {address && (
          <Rows>
            <Row title={address} detail={lastError ?? state}>
              {confirmedAt && <RowAction action={`${ADDRESS}/test`} verb="Test" of={address} />}
              <RowAction action={`${ADDRESS}/remove`} verb="Remove" of={address} />
            </Row>
          </Rows>
        )}
      </Live>
    </Section>
  );
}

/** The URL is never filled in again, even after a refusal: it holds a password. */
function ServerForm({ summary, from }: { summary: string; from: string | null }) {
  const values = useValues(SERVER, { from: from ?? "" });
  return (
    <FoldedForm summary={summary} action={SERVER} buttons={<Button tone="primary">Save the server</Button>}>
      <Field
        label="SMTP URL"
        hint="Such as smtps://USER:PASSWORD@smtp.example.com. It is stored encrypted, and never shown again."
        name="url"
        type="password"
        required
        autocomplete="off"
      />
      <Field
        label="Sender"
        hint="Such as Holdpoint <holdpoint@example.com>."
        name="from"
        required
        value={values.text("from")}
      />
    </FoldedForm>
  );
}

function Server({ server: { from, lastError } }: { server: EmailServer }) {
  return (
    <Section title="The workspace's mail server">
      <Live id="email-server">
        <Notice tone={lastError ? "warn" : "good"}>
          {lastError ? `Mail is failing. ${lastError}` : `Mail is sent from ${from}.`}
        </Notice>
      </Live>
      <div class="folds">
        <ServerForm summary="Replace the server" from={from} />
        <Irreversible
          summary="Stop using email"
          action={`${SERVER}/disconnect`}
          confirm="Disconnect the mail server"
        >
          Every member's address is removed.
        </Irreversible>
      </div>
    </Section>
  );
}

/** Until a server is connected, only admins see anything of email, and that is folded away. */
export async function emailSections(c: WebContext) {
  const { context } = c.var;
  const server = await readEmailServer(context);
  const admin = isAdmin(context.actor);
  if (!server.connected) {
    return (
      admin && (
        <div class="folds">
          <ServerForm summary="Set up email" from={null} />
        </div>
      )
    );
  }
  return (
    <div>
      <Address own={await readOwnEmail(context)} />
      {admin && <Server server={server} />}
    </div>
  );
}

export function emailRoutes(view: View): Hono<Web> {
  const routes = new Hono<Web>();
  routes.post(
    "/email/server",
    onSubmit(view, async (c, form) => {
      const given = { url: field(form, "url"), from: field(form, "from") };
      await connectEmail(
        c.var.context,
        parseFields(EmailServerInput, given, { url: "SMTP URL", from: "Sender" }),
      );
      return done(c, HERE, "The mail server is saved. Give your own address to try it.");
    }),
  );
  routes.post(
    "/email/server/disconnect",
    onSubmit(view, async (c) => {
      await disconnectEmail(c.var.context);
      return done(c, HERE, "The mail server is disconnected.");
    }),
  );
  routes.post(
    "/email/address",
    onSubmit(view, async (c, form) => {
      const given = parseFields(
        OwnEmailInput,
        { address: field(form, "address") },
        { address: "Your address" },
      );
      const { confirmedAt } = await setOwnEmail(c.var.context, given);
      return done(c, HERE, confirmedAt ? "That address is already confirmed." : "A link is on its way.");
    }),
  );
  routes.post(
    "/email/address/test",
    onSubmit(view, async (c) => reportAttempt(c, HERE, await testOwnEmail(c.var.context))),
  );
  routes.post(
    "/email/address/remove",
    onSubmit(view, async (c) => {
      await removeOwnEmail(c.var.context);
      return done(c, HERE, "You get no more mail.");
    }),
  );
  return routes;
}

import { Hono } from "hono";
import { issueToken, listOwnCredentials, revokeOwnCredential } from "../../actions/credentials.ts";
import { changeMember } from "../../actions/members.ts";
import { listPasskeys, removePasskey } from "../../actions/passkeys.ts";
import { listSignInLinks, newSignInLink, revokeSignInLink } from "../../actions/sign-in-links.ts";
import { MemberChange, TokenInput } from "../../contract/access.ts";
import { limits } from "../../contract/limits.ts";
import { MINUTE } from "../../rules/time.ts";
import { undoSecondsOf } from "../asks/undo.ts";
import { requireConfirmation } from "../manage/confirmation.tsx";
import { ManageForm } from "../manage/controls.tsx";
import { editsIn, Opened } from "../manage/edits.tsx";
import { done } from "../manage/flash.ts";
import { whole } from "../manage/lists.tsx";
import { Made } from "../manage/made.tsx";
import { field, onSubmit, param, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Field, Select } from "../ui/field.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import type { Web } from "../web.ts";
import { Devices, Tokens } from "./credentials.tsx";
import { settingsPage, settingsPath } from "./frame.tsx";
import { OpenLinks } from "./open-links.tsx";
import { Passkeys } from "./passkeys.tsx";
import { OnlyThisMachine } from "./reach.tsx";

const HERE = settingsPath("account");

/** Anyone who sees the screen could scan it, so it does not last. */
const PHONE_LINK_LIFETIME = 10 * MINUTE;

function Name({ name }: { name: string }) {
  const action = "/settings/name";
  return (
    <ManageForm action={action} buttons={<Button>Save name</Button>}>
      <Opened action={action} stored={{ name }} />
      <Field
        label="Your name"
        hint="Shown beside what you decide."
        name="name"
        value={useValues(action, { name }).text("name")}
        required
        maxlength={limits.displayNameChars}
        autocomplete="name"
        dir="auto"
      />
    </ManageForm>
  );
}

const UNDO_CHOICES = [0, 3, 5, 10, 20, 30];

function UndoTime({ seconds }: { seconds: number }) {
  const choices = [...new Set([...UNDO_CHOICES, seconds])].sort((a, b) => a - b);
  return (
    <ManageForm action="/settings/undo" buttons={<Button>Save undo time</Button>}>
      <Select
        label="Time to undo"
        hint="The agent gets your decision only after this."
        name="undoSeconds"
        value={String(seconds)}
        options={choices.map((one) => [String(one), one === 0 ? "Off" : `${one} s`])}
      />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const { origin, actor } = context;
  const [credentials, passkeys, links] = await Promise.all([
    whole((query) => listOwnCredentials(context, query)),
    listPasskeys(context),
    whole((query) => listSignInLinks(context, { ...query, memberId: actor.id })),
  ]);
  const content = (
    <>
      <Made from="phone" label="sign-in link" qr>
        Point its camera at the code. The link signs one device in as you, within ten minutes.
      </Made>
      <Made from="token" label="token">
        Copy it now: it is not shown again. Programs read it from <code>HOLDPOINT_TOKEN</code>.
      </Made>
      <div class="columns">
        <div>
          <Devices credentials={credentials} />
          <Passkeys passkeys={passkeys} origin={origin} />
          <Tokens credentials={credentials} />
          <OpenLinks title="Unused sign-in links" path={HERE} links={links} members={[actor]} />
        </div>
        <div>
          <Section title="Add a phone">
            <Panel>
              <p class="hint">Scan a code to sign your phone in, then turn its notifications on.</p>
              <OnlyThisMachine origin={origin} />
              <ManageForm action="/settings/phone" buttons={<Button tone="primary">Show a QR code</Button>} />
            </Panel>
          </Section>
          <Section title="Profile">
            <Panel>
              <Name name={actor.name} />
            </Panel>
          </Section>
          <Section title="Deciding">
            <Panel>
              <UndoTime seconds={undoSecondsOf(context)} />
            </Panel>
          </Section>
        </div>
      </div>
    </>
  );
  return settingsPage(c, "account", content, refusal);
};

export const accountRoutes = new Hono<Web>();

accountRoutes.get("/", (c) => view(c));

accountRoutes.post(
  "/name",
  onSubmit(view, async (c, form) => {
    const { id, name } = c.var.context.actor;
    const { edits, conflicts } = editsIn(form, { name: field(form, "name") }, { name });
    const change = parseFields(MemberChange, edits, { name: "Your name" });
    requireConfirmation(form, conflicts);
    await changeMember(c.var.context, id, change);
    return done(c, HERE, "Saved.");
  }),
);

accountRoutes.post(
  "/undo",
  onSubmit(view, async (c, form) => {
    const given = { undoSeconds: Number.parseFloat(field(form, "undoSeconds")) };
    const change = parseFields(MemberChange, given, { undoSeconds: "Time to undo" });
    await changeMember(c.var.context, c.var.context.actor.id, change);
    return done(c, HERE, "Saved.");
  }),
);

accountRoutes.post(
  "/phone",
  onSubmit(view, async (c) => {
    const { signInUrl } = await newSignInLink(c.var.context, c.var.context.actor.id, {
      lifetime: PHONE_LINK_LIFETIME,
    });
    return done(c, HERE, "Scan this with your phone", { secret: signInUrl, from: "phone" });
  }),
);

accountRoutes.post(
  "/tokens",
  onSubmit(view, async (c, form) => {
    const given = { label: field(form, "label") || undefined, scope: field(form, "scope") || undefined };
    const { token } = await issueToken(
      c.var.context,
      parseFields(TokenInput, given, { label: "Label", scope: "Scope" }),
    );
    return done(c, HERE, "Here is your token", { secret: token, from: "token" });
  }),
);

accountRoutes.post(
  "/credentials/:id/revoke",
  onSubmit(view, async (c) => {
    const { kind } = await revokeOwnCredential(c.var.context, param(c));
    return done(c, HERE, kind === "browser" ? "The device is signed out." : "It is revoked.");
  }),
);

accountRoutes.post(
  "/passkeys/:id/remove",
  onSubmit(view, async (c) => {
    await removePasskey(c.var.context, param(c));
    return done(c, HERE, "The passkey is removed.");
  }),
);

accountRoutes.post(
  "/links/:linkId/revoke",
  onSubmit(view, async (c) => {
    await revokeSignInLink(c.var.context, param(c, "linkId"));
    return done(c, HERE, "The link is revoked.");
  }),
);

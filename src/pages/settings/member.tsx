import { Hono } from "hono";
import { listAgents } from "../../actions/agents.ts";
import type { Context } from "../../actions/context.ts";
import { changeMember, listMembers, managedMember, removeMember } from "../../actions/members.ts";
import { listSignInLinks, newSignInLink, revokeSignInLink } from "../../actions/sign-in-links.ts";
import { type Member, MemberChange } from "../../contract/access.ts";
import { isAdmin, requireAdmin } from "../../rules/access.ts";
import { requireConfirmation } from "../manage/confirmation.tsx";
import { ManageForm } from "../manage/controls.tsx";
import { editsIn, Opened } from "../manage/edits.tsx";
import { FIELD_LABELS } from "../manage/field-words.ts";
import { done } from "../manage/flash.ts";
import { counted, whole } from "../manage/lists.tsx";
import { field, onSubmit, param, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Choice } from "../ui/field.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { detailPage, settingsPath } from "./frame.tsx";
import { MadeLink, MemberFields, ROLES } from "./member-fields.tsx";
import { RemovalForm, readRemoval } from "./member-removal.tsx";
import { OpenLinks } from "./open-links.tsx";

const pathOf = (id: string): string => `${settingsPath("members")}/${id}`;

function Details({ member: { id, name, role } }: { member: Member }) {
  return (
    <ManageForm action={pathOf(id)} buttons={<Button tone="primary">Save</Button>}>
      <Opened action={pathOf(id)} stored={{ name, role }} />
      <MemberFields values={useValues(pathOf(id), { name, role })} fixedRole={role === "owner"} />
    </ManageForm>
  );
}

const agentsOf = (context: Context, operatorId: string) =>
  whole((query) => listAgents(context, { ...query, operatorId }));

const view: View = async (c, refusal) => {
  const { context } = c.var;
  requireAdmin(context.actor, "admin");
  const member = await managedMember(context, param(c));
  const [links, agents, members] = await Promise.all([
    whole((query) => listSignInLinks(context, { ...query, memberId: member.id })),
    agentsOf(context, member.id),
    whole((query) => listMembers(context, query)),
  ]);
  const path = pathOf(member.id);
  const content = (
    <>
      <MadeLink />
      <div class="columns">
        <Section title="Details">
          <Panel>
            <Details member={member} />
          </Panel>
        </Section>
        <div>
          <Section title="Access">
            <Panel>
              <p class="hint">For a new device, or an invitation that was lost.</p>
              <ManageForm action={`${path}/link`} buttons={<Button>Make a sign-in link</Button>}>
                {links.length > 0 && (
                  <Choice
                    label={`Revoke their ${counted(links.length, "unused link")}`}
                    hint="Only the new one will work."
                    name="revokeOthers"
                    checked
                  />
                )}
              </ManageForm>
            </Panel>
          </Section>
          <OpenLinks title="Unused links" path={path} links={links} members={[member]} />
          {member.role !== "owner" && (
            <Section title="Remove">
              <Panel>
                <RemovalForm action={`${path}/remove`} member={member} agents={agents} members={members} />
              </Panel>
            </Section>
          )}
        </div>
      </div>
    </>
  );
  const detail = (
    <span>
      {ROLES[member.role]} · Added <Time at={member.createdAt} />
    </span>
  );
  return detailPage(c, "members", { title: member.name, detail }, content, refusal);
};

export const memberRoutes = new Hono<Web>();

memberRoutes.get("/members/:id", (c) => view(c));

memberRoutes.post(
  "/members/:id",
  onSubmit(view, async (c, form) => {
    const { context } = c.var;
    const given = { name: field(form, "name"), role: field(form, "role") || undefined };
    const { edits, conflicts } = editsIn(form, given, await managedMember(context, param(c)));
    const change = parseFields(MemberChange, edits, FIELD_LABELS);
    requireConfirmation(form, conflicts);
    const { id, role } = await changeMember(context, param(c), change);
    const stillAdmin = isAdmin(context.actor) && (id !== context.actor.id || role !== "member");
    return done(c, stillAdmin ? pathOf(id) : settingsPath("account"), "Saved.");
  }),
);

memberRoutes.post(
  "/members/:id/link",
  onSubmit(view, async (c, form) => {
    const { signInUrl } = await newSignInLink(c.var.context, param(c), {
      revokeOthers: form.has("revokeOthers"),
    });
    return done(c, pathOf(param(c)), "Here is their sign-in link", { secret: signInUrl, from: "link" });
  }),
);

memberRoutes.post(
  "/members/:id/remove",
  onSubmit(view, async (c, form) => {
    const { context } = c.var;
    requireAdmin(context.actor, "admin");
    const removal = readRemoval(form, await agentsOf(context, param(c)));
    const { name } = await removeMember(context, param(c), removal);
    return done(c, settingsPath("members"), `${name} is removed.`);
  }),
);

memberRoutes.post(
  "/members/:id/links/:linkId/revoke",
  onSubmit(view, async (c) => {
    await revokeSignInLink(c.var.context, param(c, "linkId"));
    return done(c, pathOf(param(c)), "The link is revoked.");
  }),
);

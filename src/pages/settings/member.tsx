import { Hono } from "hono";
import { changeMember, managedMember, newSignInLink, removeMember } from "../../actions/members.ts";
import { type Member, MemberChange } from "../../contract/access.ts";
import { isAdmin, requireAdmin } from "../../rules/access.ts";
import { Irreversible, ManageForm } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { field, onSubmit, param, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { detailPage, settingsPath } from "./frame.tsx";
import { MadeLink, MEMBER_LABELS, MemberFields, ROLES } from "./member-fields.tsx";

const pathOf = (id: string): string => `${settingsPath("members")}/${id}`;

function Details({ member: { id, name, role } }: { member: Member }) {
  return (
    <ManageForm action={pathOf(id)} buttons={<Button tone="primary">Save</Button>}>
      <MemberFields values={useValues(pathOf(id), { name, role })} fixedRole={role === "owner"} />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  requireAdmin(c.var.context.actor, "admin");
  const member = await managedMember(c.var.context, param(c));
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
        <Section title="Access">
          <Panel>
            <p class="hint">For a new device, or an invitation that was lost.</p>
            <ManageForm action={`${path}/link`} buttons={<Button>Make a sign-in link</Button>} />
          </Panel>
          {member.role !== "owner" && (
            <Panel>
              <Irreversible summary="Remove this member" action={`${path}/remove`} confirm="Remove for good">
                <bdi>{member.name}</bdi> is signed out everywhere, and their tokens, passkeys and webhooks
                stop. Their agents keep working, and their answers stay on record.
              </Irreversible>
            </Panel>
          )}
        </Section>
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
    const { id, role } = await changeMember(
      context,
      param(c),
      parseFields(MemberChange, given, MEMBER_LABELS),
    );
    const stillAdmin = isAdmin(context.actor) && (id !== context.actor.id || role !== "member");
    return done(c, stillAdmin ? pathOf(id) : settingsPath("account"), "Saved.");
  }),
);

memberRoutes.post(
  "/members/:id/link",
  onSubmit(view, async (c) => {
    const { signInUrl } = await newSignInLink(c.var.context, param(c));
    return done(c, pathOf(param(c)), "Here is their sign-in link", { secret: signInUrl, from: "link" });
  }),
);

memberRoutes.post(
  "/members/:id/remove",
  onSubmit(view, async (c) => {
    const { name } = await removeMember(c.var.context, param(c));
    return done(c, settingsPath("members"), `${name} is removed.`);
  }),
);

import { Hono } from "hono";
import type { Context } from "../../actions/context.ts";
import { inviteMember, listMembers } from "../../actions/members.ts";
import { listSignInLinks, revokeSignInLink } from "../../actions/sign-in-links.ts";
import { MemberInput } from "../../contract/access.ts";
import { requireAdmin } from "../../rules/access.ts";
import { requireConfirmation, type Warning } from "../manage/confirmation.tsx";
import { ManageForm } from "../manage/controls.tsx";
import { FIELD_LABELS } from "../manage/field-words.ts";
import { done } from "../manage/flash.ts";
import { byName, counted, whole } from "../manage/lists.tsx";
import { field, onSubmit, param, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Avatar, Badge } from "../ui/badge.tsx";
import { Button, LinkButton } from "../ui/button.tsx";
import { Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { settingsPage, settingsPath } from "./frame.tsx";
import { GROUPS } from "./groups.tsx";
import { MadeLink, MemberFields, ROLES } from "./member-fields.tsx";
import { OpenLinks } from "./open-links.tsx";
import { OnlyThisMachine } from "./reach.tsx";

const HERE = settingsPath("members");

function Invitation() {
  return (
    <ManageForm action={HERE} buttons={<Button tone="primary">Make an invitation</Button>}>
      <MemberFields values={useValues(HERE, { role: "member" })} />
    </ManageForm>
  );
}

const membersAndLinks = (context: Context) =>
  Promise.all([
    whole((query) => listMembers(context, query)),
    whole((query) => listSignInLinks(context, query)),
  ]);

/** Inviting someone again would make a second member, and leave their first link working. */
async function alreadyInvited(context: Context, name: string): Promise<Warning[]> {
  const [members, links] = await membersAndLinks(context);
  return members
    .filter((member) => member.name.localeCompare(name, "en", { sensitivity: "accent" }) === 0)
    .filter(({ id, role }) => role !== "owner" && links.some(({ memberId }) => memberId === id))
    .map((member) => ({
      about: member.id,
      text: (
        <>
          <bdi>{member.name}</bdi> has an open invitation already. If this is the same person,{" "}
          <a href={`${HERE}/${member.id}`}>replace their link</a> instead.
        </>
      ),
    }));
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const viewer = requireAdmin(context.actor, "admin");
  const [members, links] = await membersAndLinks(context);
  const managed = members.filter(({ id, role }) => role !== "owner" || id === viewer.id);
  const content = (
    <>
      <MadeLink />
      <div class="columns">
        <div>
          <Live id="members">
            <Section
              title={counted(members.length, "member")}
              aside={
                members.length > 1 && (
                  <LinkButton tone="quiet" href={GROUPS}>
                    Groups
                  </LinkButton>
                )
              }
            >
              <Rows>
                {byName(members).map(({ id, name, role, createdAt }) => (
                  <Row
                    href={role !== "owner" || id === viewer.id ? `${HERE}/${id}` : undefined}
                    lead={<Avatar name={name} person />}
                    title={name}
                    detail={
                      <>
                        {id === viewer.id && "You · "}Added <Time at={createdAt} />
                      </>
                    }
                  >
                    <Badge tone={role === "member" ? undefined : "info"}>{ROLES[role]}</Badge>
                  </Row>
                ))}
              </Rows>
            </Section>
          </Live>
          <OpenLinks title="Open invitations" path={HERE} links={links} members={managed} />
        </div>
        <Section title="Invite someone">
          <Panel>
            <Invitation />
            <OnlyThisMachine origin={context.origin} />
          </Panel>
        </Section>
      </div>
    </>
  );
  return settingsPage(c, "members", content, refusal);
};

export const membersRoutes = new Hono<Web>();

membersRoutes.get("/members", (c) => view(c));

membersRoutes.post(
  "/members",
  onSubmit(view, async (c, form) => {
    const given = { name: field(form, "name"), role: field(form, "role") || undefined };
    const { context } = c.var;
    requireAdmin(context.actor, "admin");
    const input = parseFields(MemberInput, given, FIELD_LABELS);
    requireConfirmation(form, await alreadyInvited(context, input.name), "Add another member");
    const { member, signInUrl } = await inviteMember(context, input);
    return done(c, HERE, `Invitation for ${member.name}`, { secret: signInUrl, from: "link" });
  }),
);

membersRoutes.post(
  "/members/links/:linkId/revoke",
  onSubmit(view, async (c) => {
    await revokeSignInLink(c.var.context, param(c, "linkId"));
    return done(c, HERE, "The link is revoked.");
  }),
);

import { Hono } from "hono";
import { inviteMember, listMembers } from "../../actions/members.ts";
import { MemberInput } from "../../contract/access.ts";
import { requireAdmin } from "../../rules/access.ts";
import { ManageForm } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { byName, counted, whole } from "../manage/lists.tsx";
import { field, onSubmit, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Avatar, Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { settingsPage, settingsPath } from "./frame.tsx";
import { MadeLink, MEMBER_LABELS, MemberFields, ROLES } from "./member-fields.tsx";
import { OnlyThisMachine } from "./reach.tsx";

const HERE = settingsPath("members");

function Invitation() {
  return (
    <ManageForm action={HERE} buttons={<Button tone="primary">Make an invitation</Button>}>
      <MemberFields values={useValues(HERE, { role: "member" })} />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const viewer = requireAdmin(context.actor, "admin");
  const members = await whole((query) => listMembers(context, query));
  const content = (
    <>
      <MadeLink />
      <div class="columns">
        <Live id="members">
          <Section title={counted(members.length, "member")}>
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
    const { member, signInUrl } = await inviteMember(
      c.var.context,
      parseFields(MemberInput, given, MEMBER_LABELS),
    );
    return done(c, HERE, `Invitation for ${member.name}`, { secret: signInUrl, from: "link" });
  }),
);

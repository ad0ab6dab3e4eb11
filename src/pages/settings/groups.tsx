import { Hono } from "hono";
import type { Child } from "hono/jsx";
import type { Context } from "../../actions/context.ts";
import {
  changeGroup,
  createGroup,
  deleteGroup,
  listGroups,
  readGroup,
  usesOfGroup,
} from "../../actions/groups.ts";
import { listAddressees } from "../../actions/routing.ts";
import { limits } from "../../contract/limits.ts";
import { type Group, GroupChange, GroupInput } from "../../contract/route.ts";
import { requireAdmin } from "../../rules/access.ts";
import { type Addressee, handleOf } from "../../rules/ask/routing.ts";
import { describeUses, LOSES_ITS_PEOPLE } from "../../rules/group-uses.ts";
import { AddresseeChoices } from "../manage/addressees.tsx";
import { requireConfirmation, type Warning } from "../manage/confirmation.tsx";
import { Irreversible, ManageForm } from "../manage/controls.tsx";
import { editsIn, Opened } from "../manage/edits.tsx";
import { FIELD_LABELS } from "../manage/field-words.ts";
import { done } from "../manage/flash.ts";
import { byName, counted, whole } from "../manage/lists.tsx";
import { Done } from "../manage/made.tsx";
import {
  field,
  managePage,
  onSubmit,
  param,
  parseFields,
  type Refusal,
  useRefusal,
  type View,
} from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, PageHeader, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import type { Web, WebContext } from "../web.ts";
import { settingsPath } from "./frame.tsx";

export const GROUPS = "/settings/groups";

const typedIn = (form: URLSearchParams) => ({ name: field(form, "name"), members: form.getAll("members") });

function GroupForm({ group, people }: { group?: Group; people: Addressee[] }) {
  const action = group ? `${GROUPS}/${group.id}` : GROUPS;
  const typed = useRefusal(action)?.typed;
  const { name = "", members = [] } = typed ? typedIn(typed) : (group ?? {});
  return (
    <ManageForm action={action} buttons={<Button tone="primary">{group ? "Save" : "Create group"}</Button>}>
      {group && <Opened action={action} stored={{ name: group.name, members: group.members }} />}
      <Field label="Name" name="name" value={name} required maxlength={limits.displayNameChars} dir="auto" />
      <AddresseeChoices legend="Members" name="members" choices={people} ticked={members} />
    </ManageForm>
  );
}

async function peopleOf(context: Context): Promise<Addressee[]> {
  requireAdmin(context.actor, "admin");
  return (await listAddressees(context)).filter(({ isGroup }) => !isGroup);
}

function groupsPage(
  c: WebContext,
  header: Parameters<typeof PageHeader>[0] & { title: string },
  columns: Child,
  refusal?: Refusal,
) {
  return managePage(
    c,
    { title: header.title, section: "settings" },
    refusal,
    <>
      <PageHeader {...header} />
      <Done />
      <div class="columns">{columns}</div>
    </>,
  );
}

const listView: View = async (c, refusal) => {
  const { context } = c.var;
  const [people, groups] = await Promise.all([
    peopleOf(context),
    whole((query) => listGroups(context, query)),
  ]);
  const columns = (
    <>
      <Live id="groups">
        <Section title={counted(groups.length, "group")}>
          {groups.length === 0 ? (
            <Empty title="No group yet" icon="dash">
              A rule in a tool policy can send its calls to a group, such as finance. Only its people then
              decide them.
            </Empty>
          ) : (
            <Rows>
              {byName(groups).map(({ id, name, members }) => (
                <Row href={`${GROUPS}/${id}`} title={name} detail={counted(members.length, "member")} />
              ))}
            </Rows>
          )}
        </Section>
      </Live>
      <Section title="New group">
        <Panel>
          <GroupForm people={people} />
        </Panel>
      </Section>
    </>
  );
  return groupsPage(
    c,
    { title: "Groups", back: { href: settingsPath("members"), label: "Members" } },
    columns,
    refusal,
  );
};

const groupView: View = async (c, refusal) => {
  const { context } = c.var;
  const people = await peopleOf(context);
  const [group, uses] = await Promise.all([readGroup(context, param(c)), usesOfGroup(context, param(c))]);
  const used = describeUses(uses);
  const columns = (
    <>
      <Section title="Details">
        <Panel>
          <GroupForm group={group} people={people} />
        </Panel>
      </Section>
      <div>
        <Section title="Where it is used">
          <Panel>
            {used.length > 0 ? used.map((text) => <p>{text}</p>) : <p class="hint">Nothing names it.</p>}
          </Panel>
        </Section>
        <Section title="Delete">
          <Panel>
            <Irreversible
              summary="Delete this group"
              action={`${GROUPS}/${group.id}/delete`}
              confirm="Delete for good"
            >
              Its members stay in the workspace.
            </Irreversible>
          </Panel>
        </Section>
      </div>
    </>
  );
  const detail = <bdi class="mono">{handleOf(group.name)}</bdi>;
  return groupsPage(
    c,
    { title: group.name, detail, back: { href: GROUPS, label: "Groups" } },
    columns,
    refusal,
  );
};

async function stillNamed(context: Context, id: string): Promise<Warning[]> {
  const used = describeUses(await usesOfGroup(context, id));
  return used.length > 0 ? [...used, LOSES_ITS_PEOPLE].map((text) => ({ about: text, text })) : [];
}

export const groupRoutes = new Hono<Web>();

groupRoutes.get("/groups", (c) => listView(c));

groupRoutes.post(
  "/groups",
  onSubmit(listView, async (c, form) => {
    const { name } = await createGroup(c.var.context, parseFields(GroupInput, typedIn(form), FIELD_LABELS));
    return done(c, GROUPS, `${name} is created.`);
  }),
);

groupRoutes.get("/groups/:id", (c) => groupView(c));

groupRoutes.post(
  "/groups/:id",
  onSubmit(groupView, async (c, form) => {
    const { context } = c.var;
    const group = await readGroup(context, param(c));
    const { edits, conflicts } = editsIn(form, typedIn(form), group);
    const change = parseFields(GroupChange, edits, FIELD_LABELS);
    const renamed = handleOf(change.name ?? group.name) !== handleOf(group.name);
    requireConfirmation(form, [...conflicts, ...(renamed ? await stillNamed(context, group.id) : [])]);
    await changeGroup(context, group.id, change);
    return done(c, `${GROUPS}/${group.id}`, "Saved.");
  }),
);

groupRoutes.post(
  "/groups/:id/delete",
  onSubmit(groupView, async (c, form) => {
    const { context } = c.var;
    requireConfirmation(form, await stillNamed(context, param(c)), "Delete anyway");
    return done(c, GROUPS, `${(await deleteGroup(context, param(c))).name} is deleted.`);
  }),
);

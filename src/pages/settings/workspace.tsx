import { Hono } from "hono";
import { exportWorkspace } from "../../actions/export.ts";
import { changeSettings, previewSettings } from "../../actions/workspace.ts";
import { invalid } from "../../contract/errors.ts";
import { type Settings, SettingsInput } from "../../contract/workspace.ts";
import { jsonLines } from "../../http/json-lines.ts";
import { requireAdmin } from "../../rules/access.ts";
import { isSame, isSet } from "../../rules/changes.ts";
import { readSlack } from "../../slack/actions.ts";
import { requireConfirmation } from "../manage/confirmation.tsx";
import { Group, ManageForm } from "../manage/controls.tsx";
import { DeadlineField, deadlineValues, numberIn, readDeadline } from "../manage/deadline.tsx";
import { editsIn, Opened } from "../manage/edits.tsx";
import { FIELD_LABELS } from "../manage/field-words.ts";
import { done } from "../manage/flash.ts";
import { field, onSubmit, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Field, TextArea } from "../ui/field.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import type { Web } from "../web.ts";
import { DOORS } from "./doors.ts";
import { settingsPage, settingsPath } from "./frame.tsx";
import { settingsWarnings } from "./workspace-warnings.tsx";

const HERE = settingsPath("workspace");

function SettingsForm({ settings, hasSlack }: { settings: Settings; hasSlack: boolean }) {
  const doors = Object.entries(DOORS).filter(
    ([door]) => door !== "slack" || hasSlack || settings.doors.includes(door),
  );
  const values = useValues(HERE, [
    ...Object.entries({
      questionsEnabled: settings.questionsEnabled ? "on" : "",
      retentionDays: String(settings.retentionDays ?? ""),
      embedOrigins: settings.embedOrigins.join("\n"),
    }),
    ...settings.doors.map((door): [string, string] => ["doors", door]),
    ...deadlineValues(settings.defaultExpiresIn),
  ]);
  return (
    <ManageForm action={HERE} buttons={<Button tone="primary">Save</Button>}>
      <Opened action={HERE} stored={settings} />
      <Choice
        label="Agents may ask questions"
        hint="Turned off, they must decide for themselves. Approvals still work."
        name="questionsEnabled"
        checked={values.has("questionsEnabled")}
      />
      <DeadlineField values={values} otherwise="An agent's own default comes first." />
      <Group legend="Where asks may be answered">
        <div class="tiles-of-choices">
          {doors.map(([door, words]) => (
            <Choice name="doors" value={door} checked={values.has("doors", door)} {...words} />
          ))}
        </div>
      </Group>
      <Field
        label="Days to keep settled asks"
        hint="Older asks are erased, and cannot be brought back. Those on a task are always kept."
        name="retentionDays"
        inputmode="decimal"
        placeholder="For good"
        value={values.text("retentionDays")}
      />
      <TextArea
        label="Sites that may embed Holdpoint"
        hint="One origin to a line. They may show an embed link in a frame, and call the API from a browser."
        name="embedOrigins"
        placeholder="https://app.example.com"
        value={values.text("embedOrigins")}
        inputmode="url"
        autocapitalize="none"
        spellcheck={false}
      />
    </ManageForm>
  );
}

const view: View = async (c, refusal) => {
  requireAdmin(c.var.context.actor, "admin");
  const content = (
    <div class="columns">
      <Section title="For every agent">
        <Panel>
          <SettingsForm
            settings={c.var.context.settings}
            hasSlack={(await readSlack(c.var.context)).connected}
          />
        </Panel>
      </Section>
      <Section title="Export">
        <Panel>
          <p class="hint">
            Every member, agent, task, session, ask and event, as JSON Lines. It holds no key, token or
            secret.
          </p>
          <form class="actions" method="post" action="/settings/export">
            <Button>Download everything</Button>
          </form>
        </Panel>
      </Section>
    </div>
  );
  return settingsPage(c, "workspace", content, refusal);
};

/** An address as it is pasted from a browser, with capitals or a closing slash, is the same origin. */
function tidyOrigin(text: string): string {
  const url = URL.parse(text);
  return url && url.href === `${url.origin}/` ? url.origin : text;
}

function readSettings(form: URLSearchParams, stored: Settings) {
  const days = field(form, "retentionDays");
  const retentionDays = days === "" ? null : numberIn(days);
  if (retentionDays !== null && !(retentionDays > 0))
    throw invalid("retentionDays", "Days to keep settled asks: Give a number above 0, or leave it empty.");
  const origins = field(form, "embedOrigins")
    .split(/[\s,]+/)
    .filter(Boolean);
  const embedOrigins = [...new Set(origins.map(tidyOrigin))];
  const given = {
    questionsEnabled: form.has("questionsEnabled"),
    defaultExpiresIn: readDeadline(form),
    doors: form.getAll("doors"),
    retentionDays,
    embedOrigins,
  };
  const { edits, conflicts } = editsIn(form, given, stored);
  if (given.doors.length === 0) throw invalid("doors", "Where asks may be answered: Tick at least one.");
  if (isSame(edits.doors, []))
    throw invalid(
      "doors",
      "The ones that you left ticked were turned off after you opened this page. Reload it.",
    );
  const merged = isSet(edits.embedOrigins) ? edits.embedOrigins : [];
  const labels = Object.fromEntries(merged.map((origin, index) => [`embedOrigins.${index}`, origin]));
  return { change: parseFields(SettingsInput, edits, { ...FIELD_LABELS, ...labels }), conflicts };
}

export const workspaceRoutes = new Hono<Web>();

workspaceRoutes.get("/workspace", (c) => view(c));

workspaceRoutes.post(
  "/workspace",
  onSubmit(view, async (c, form) => {
    const { context } = c.var;
    requireAdmin(context.actor, "admin");
    const { change, conflicts } = readSettings(form, context.settings);
    requireConfirmation(form, [
      ...conflicts,
      ...settingsWarnings(change, await previewSettings(context, change)),
    ]);
    await changeSettings(context, change);
    return done(c, HERE, "Saved.");
  }),
);

// A POST, because an export leaves a line in the audit log.
workspaceRoutes.post("/export", async (c) =>
  jsonLines(await exportWorkspace(c.var.context), "holdpoint.jsonl"),
);

import { Hono } from "hono";
import { changePreferences, channelsInUse, readPreferences } from "../../actions/preferences.ts";
import { type PersonalChannel, type Preferences, PreferencesChange } from "../../contract/notifications.ts";
import { Group, ManageForm } from "../manage/controls.tsx";
import { done } from "../manage/flash.ts";
import { field, onSubmit, parseFields, useValues, type View } from "../manage/submission.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Field } from "../ui/field.tsx";
import { Panel, Section } from "../ui/panel.tsx";
import type { Web, WebContext } from "../web.ts";
import { settingsPath } from "./frame.tsx";

const PATH = "/settings/preferences";

const NAMES: Record<PersonalChannel, string> = {
  push: "Push",
  telegram: "Telegram",
  slack: "Slack",
  email: "Email",
};

const LABELS = {
  emailAfterMinutes: "Mail only after this many minutes unanswered",
  "quietHours.from": "Quiet from",
  "quietHours.to": "Quiet until",
  "quietHours.timeZone": "Time zone",
};

function PreferencesForm({ stored, inUse }: { stored: Preferences; inUse: PersonalChannel[] }) {
  const { channels, emailAfterMinutes, quietHours } = stored;
  const values = useValues(PATH, {
    ...Object.fromEntries(inUse.map((name) => [name, channels[name] ? "on" : "off"])),
    emailAfterMinutes: String(emailAfterMinutes),
    "quietHours.from": quietHours?.from ?? "",
    "quietHours.to": quietHours?.to ?? "",
    "quietHours.timeZone": quietHours?.timeZone ?? "",
    allowEscalations: quietHours?.allowEscalations ? "on" : "off",
  });
  const named = (name: keyof typeof LABELS) => ({ name, label: LABELS[name], value: values.text(name) });
  return (
    <ManageForm action={PATH} buttons={<Button tone="primary">Save</Button>}>
      <Group legend="Tell me by">
        {inUse.map((name) => (
          <Choice name={name} label={NAMES[name]} checked={values.has(name)} />
        ))}
      </Group>
      <input type="hidden" name="shown" value={inUse.join()} />
      {inUse.includes("email") && <Field {...named("emailAfterMinutes")} type="number" min={0} />}
      <Group
        legend="Quiet hours"
        hint="What is still open when they end is sent then. Leave both times empty for none."
      >
        <Field {...named("quietHours.from")} type="time" />
        <Field {...named("quietHours.to")} type="time" />
        <Field
          {...named("quietHours.timeZone")}
          placeholder="Europe/Berlin"
          autocapitalize="none"
          data-own-time-zone
        />
        <Choice
          name="allowEscalations"
          label="Let an escalation through"
          checked={values.has("allowEscalations")}
        />
      </Group>
    </ManageForm>
  );
}

/** There is nothing to choose until a person has some way of being told. */
export async function preferencesSection(c: WebContext) {
  const inUse = await channelsInUse(c.var.context);
  if (inUse.length === 0) return null;
  return (
    <Section title="How you are told">
      <Panel>
        <PreferencesForm stored={await readPreferences(c.var.context)} inUse={inUse} />
      </Panel>
    </Section>
  );
}

function changeIn(form: URLSearchParams): PreferencesChange {
  const [from, to, timeZone] = ["from", "to", "timeZone"].map((name) => field(form, `quietHours.${name}`));
  const shown = field(form, "shown").split(",").filter(Boolean);
  const given = {
    channels: Object.fromEntries(shown.map((name) => [name, form.has(name)])),
    ...(form.has("emailAfterMinutes") && { emailAfterMinutes: Number(field(form, "emailAfterMinutes")) }),
    quietHours: from || to ? { from, to, timeZone, allowEscalations: form.has("allowEscalations") } : null,
  };
  return parseFields(PreferencesChange, given, LABELS);
}

export function preferenceRoutes(view: View): Hono<Web> {
  const routes = new Hono<Web>();
  routes.post(
    "/preferences",
    onSubmit(view, async (c, form) => {
      await changePreferences(c.var.context, changeIn(form));
      return done(c, settingsPath("notifications"), "Saved.");
    }),
  );
  return routes;
}

import type { SlackChannel, SlackManifest, SlackMode, SlackStatus } from "../../contract/slack.ts";
import type { Named } from "../../contract/values.ts";
import { FoldedForm, Irreversible, ManageForm, RowAction } from "../manage/controls.tsx";
import { useValues } from "../manage/submission.tsx";
import { Button, LinkButton, Snippet } from "../ui/button.tsx";
import { Field, Select } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { SLACK_PATH } from "./slack-pairings.tsx";

const MODES: Record<SlackMode, string> = { http: "HTTP", socket: "Socket Mode" };
export const FIELDS = { botToken: "Bot token", signingSecret: "Signing secret", appToken: "App-level token" };

const HINTS = {
  botToken: "Under Install App. It starts with xoxb-.",
  signingSecret: "Under Basic Information.",
  appToken: "Make one under Basic Information, with the connections:write scope. It starts with xapp-.",
};

/** Never filled in again, even after a refusal: they are secrets. */
const Secrets = ({ mode }: { mode: SlackMode }) => (
  <>
    {(["botToken", mode === "http" ? "signingSecret" : "appToken"] as const).map((name) => (
      <Field
        label={FIELDS[name]}
        hint={HINTS[name]}
        name={name}
        type="password"
        required
        autocomplete="off"
      />
    ))}
  </>
);

export function SetUp({ mode, manifest, origin }: SlackManifest & { origin: string }) {
  const other = mode === "http" ? "socket" : "http";
  const query = new URLSearchParams({ new_app: "1", manifest_json: JSON.stringify(manifest) });
  return (
    <div class="columns">
      <Section title="1. Make the app">
        <Panel>
          <p class="hint">
            {mode === "socket"
              ? "With Socket Mode this server calls Slack, so it needs no public address."
              : `With HTTP Slack calls ${origin}, which must be public.`}{" "}
            <a href={`${SLACK_PATH}?mode=${other}`}>Use {MODES[other]} instead</a>
          </p>
          {mode === "http" && !origin.startsWith("https:") && (
            <Notice tone="warn">Slack calls only HTTPS addresses, and this is not one.</Notice>
          )}
          <div class="actions">
            <LinkButton href={`https://api.slack.com/apps?${query}`} target="_blank" rel="noreferrer">
              Make it in Slack
            </LinkButton>
          </div>
          <Disclosure summary="Or paste the manifest">
            <p class="hint">At api.slack.com/apps, choose Create New App, then From a manifest.</p>
            <Snippet text={JSON.stringify(manifest, null, 2)} label="the manifest" />
          </Disclosure>
        </Panel>
      </Section>
      <Section title="2. Install it, and connect">
        <Panel>
          <p class="hint">Both values are stored encrypted, and never shown again.</p>
          <ManageForm action={SLACK_PATH} buttons={<Button tone="primary">Connect</Button>}>
            <Secrets mode={mode} />
          </ManageForm>
        </Panel>
      </Section>
    </div>
  );
}

export function App({ status, mode, doorOpen }: { status: SlackStatus; mode: SlackMode; doorOpen: boolean }) {
  return (
    <Section title="The app">
      <Notice tone={status.lastError ? "warn" : "good"}>
        <bdi>{status.team}</bdi> is connected, by {MODES[mode]}. {status.lastError}
      </Notice>
      {!doorOpen && (
        <Notice tone="warn">
          Cards are sent, but nobody can answer them in Slack until it is ticked in{" "}
          <a href="/settings/workspace">the workspace's settings</a>.
        </Notice>
      )}
      <div class="folds">
        <FoldedForm
          summary="Replace the tokens"
          action={SLACK_PATH}
          buttons={<Button tone="primary">Connect</Button>}
        >
          <Secrets mode={mode} />
        </FoldedForm>
        <Irreversible summary="Disconnect" action={`${SLACK_PATH}/disconnect`} confirm="Disconnect Slack">
          Every member is unpaired, and no channel gets cards.
        </Irreversible>
      </div>
    </Section>
  );
}

export function Channels({ channels, groups }: { channels: SlackChannel[]; groups: Named[] }) {
  const action = `${SLACK_PATH}/channels`;
  const values = useValues(action);
  const nameOf = (groupId: string) => groups.find(({ id }) => id === groupId)?.name ?? "a deleted group";
  return (
    <Section title="Channels">
      <Panel>
        <p class="hint">
          A channel gets the asks that are routed to its group. Whoever presses a button is checked as the
          member that they paired with.
        </p>
        <Notice tone="warn">
          Everyone who can read the channel sees these cards, tool arguments included, whether or not they are
          in Holdpoint.
        </Notice>
        {groups.length === 0 ? (
          <p class="hint">
            <a href="/settings/groups">Make a group</a> first.
          </p>
        ) : (
          <ManageForm action={action} buttons={<Button>Add channel</Button>}>
            <Select
              label="Group"
              name="groupId"
              value={values.text("groupId")}
              options={groups.map(({ id, name }) => [id, name])}
            />
            <Field
              label="Channel"
              hint="First send /invite @Holdpoint in it."
              name="channel"
              placeholder="#refunds"
              value={values.text("channel")}
              required
            />
          </ManageForm>
        )}
      </Panel>
      {channels.length > 0 && (
        <Rows>
          {channels.map(({ id, channel, groupId, lastError }) => (
            <Row title={channel} detail={lastError ?? `For ${nameOf(groupId)}`}>
              <RowAction
                action={`${action}/${id}/remove`}
                verb="Remove"
                of={channel}
                ask="Cards that it has will not be rewritten."
              />
            </Row>
          ))}
        </Rows>
      )}
    </Section>
  );
}

import type { Pairing, TelegramStatus } from "../../contract/telegram.ts";
import { FoldedForm, Irreversible, ManageForm, RowAction } from "../manage/controls.tsx";
import { Made } from "../manage/made.tsx";
import { useFlash } from "../manage/submission.tsx";
import { Button, LinkButton, Snippet } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure, Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";

const PATH = "/settings/telegram";

export function MadePairingLink() {
  const flash = useFlash();
  const open = (
    <>
      <div class="actions">
        <LinkButton tone="primary" href={flash?.secret} target="_blank" rel="noreferrer">
          Open Telegram
        </LinkButton>
      </div>
      <Disclosure summary="Pair a forum topic instead">
        <p class="hint">Add the bot to the group, and send this in the topic.</p>
        <Snippet text={flash?.command ?? ""} label="the pairing command" />
      </Disclosure>
    </>
  );
  return (
    <Made from="pairing" label="pairing link" qr more={open}>
      Open or scan the link, then press Start. It works once, within 15 minutes.
    </Made>
  );
}

function PairingRow({ pairing: { id, user, group, topicId, lastError, createdAt } }: { pairing: Pairing }) {
  const name =
    group === null ? `Chat with ${user}` : `${group}${topicId === null ? "" : `, topic ${topicId}`}`;
  return (
    <Row
      title={name}
      detail={
        lastError ?? (
          <>
            Paired <Time at={createdAt} />
          </>
        )
      }
    >
      <RowAction
        action={`${PATH}/pairings/${id}/remove`}
        verb="Unpair"
        of={name}
        ask="Its buttons will settle nothing."
      />
    </Row>
  );
}

export function Pairings({ bot, pairings }: { bot: TelegramStatus; pairings: Pairing[] }) {
  return (
    <Section title="Telegram">
      <Panel>
        <p class="hint">
          Get each ask as a message, and answer with its buttons.
          {!bot.connected && " An admin must connect a bot first."}
        </p>
        {bot.connected && <ManageForm action={`${PATH}/pairings`} buttons={<Button>Pair a chat</Button>} />}
      </Panel>
      <Live id="pairings">
        {pairings.length > 0 && (
          <Rows>
            {pairings.map((pairing) => (
              <PairingRow pairing={pairing} />
            ))}
          </Rows>
        )}
      </Live>
    </Section>
  );
}

/** Never filled in again, even after a refusal: it is a secret. */
const TokenField = () => (
  <Field
    label="Bot token"
    hint="From @BotFather's /newbot. It is stored encrypted, and never shown again."
    name="botToken"
    type="password"
    required
    autocomplete="off"
  />
);

export function Bot({ bot }: { bot: TelegramStatus }) {
  const connect = <Button tone="primary">Connect</Button>;
  if (!bot.connected) {
    return (
      <Section title="The workspace's Telegram bot">
        <Panel>
          <ManageForm action={PATH} buttons={connect}>
            <TokenField />
          </ManageForm>
        </Panel>
      </Section>
    );
  }
  return (
    <Section title="The workspace's Telegram bot">
      <Notice tone={bot.lastError ? "warn" : "good"}>
        @{bot.username} is connected{bot.mode && `, by ${bot.mode}`}. {bot.lastError}
      </Notice>
      <div class="folds">
        <FoldedForm summary="Replace the token" action={PATH} buttons={connect}>
          <TokenField />
        </FoldedForm>
        <Irreversible summary="Disconnect" action={`${PATH}/disconnect`} confirm="Disconnect the bot">
          Every member's chats are unpaired.
        </Irreversible>
      </div>
    </Section>
  );
}

import type { Credential, Scope } from "../../contract/access.ts";
import { limits } from "../../contract/limits.ts";
import { FoldedForm, Group, RowAction } from "../manage/controls.tsx";
import { credentialName, LastUsed } from "../manage/credential-use.tsx";
import { useValues } from "../manage/submission.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Choice, Field } from "../ui/field.tsx";
import { Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import { useViewer } from "../web.ts";

const SCOPES: Record<Scope, { label: string; hint: string }> = {
  read: { label: "Read", hint: "Sees what you see." },
  answer: { label: "Answer", hint: "Also answers questions, and steers." },
  approve: { label: "Approve", hint: "Also decides approvals, and provides secrets." },
  admin: { label: "Admin", hint: "Also changes settings, and makes keys and links." },
};

const revokePath = (id: string): string => `/settings/credentials/${id}/revoke`;

export function Devices({ credentials }: { credentials: Credential[] }) {
  const current = useViewer().context?.credential?.id;
  const browsers = credentials.filter(({ kind }) => kind === "browser");
  return (
    <Section title="Signed-in devices">
      <Live id="devices">
        <Rows>
          {browsers.map(({ id, label, createdAt, lastUsedAt }) => (
            <Row
              title={
                <>
                  {label} {id === current && <Badge tone="good">This one</Badge>}
                </>
              }
              detail={
                <>
                  Signed in <Time at={createdAt} />
                  {id !== current && lastUsedAt && (
                    <>
                      {" "}
                      · Last used <Time at={lastUsedAt} />
                    </>
                  )}
                </>
              }
            >
              {id === current ? (
                <form id="sign-out" method="post" action="/sign-out">
                  <Button tone="quiet" aria-label="Sign out here">
                    Sign out
                  </Button>
                </form>
              ) : (
                <RowAction
                  action={revokePath(id)}
                  verb="Sign out"
                  of={label ?? "this device"}
                  ask="It will need a link or a passkey to get back in."
                />
              )}
            </Row>
          ))}
        </Rows>
      </Live>
    </Section>
  );
}

function TokenRow({ credential }: { credential: Credential }) {
  const { id, kind, scope, createdAt, expiresAt } = credential;
  const name = credentialName(credential, kind === "embed" ? "Embed link" : "Token");
  const detail = (
    <>
      {scope && SCOPES[scope].label} scope ·{" "}
      {expiresAt ? (
        <>
          Expires <Time at={expiresAt} due />
        </>
      ) : (
        <>
          Made <Time at={createdAt} />
        </>
      )}{" "}
      · <LastUsed credential={credential} />
    </>
  );
  return (
    <Row title={name} detail={detail}>
      <RowAction action={revokePath(id)} verb="Revoke" of={name} ask="It stops working at once." />
    </Row>
  );
}

export function Tokens({ credentials }: { credentials: Credential[] }) {
  const action = "/settings/tokens";
  const values = useValues(action, { scope: "answer" });
  const tokens = credentials.filter(({ kind }) => kind !== "browser");
  return (
    <Section title="Tokens">
      <Live id="tokens">
        {tokens.length > 0 && (
          <Rows>
            {tokens.map((credential) => (
              <TokenRow credential={credential} />
            ))}
          </Rows>
        )}
      </Live>
      <Panel>
        <p class="hint">A token lets the command line, or a program of yours, act as you.</p>
        <FoldedForm
          summary="New token"
          action={action}
          buttons={<Button tone="primary">Make a token</Button>}
        >
          <Field
            label="Label"
            name="label"
            placeholder="Work laptop"
            value={values.text("label")}
            maxlength={limits.displayNameChars}
            autocomplete="off"
          />
          <Group
            legend="Scope"
            hint="An agent with a shell may find a token on its machine. Give it the least that will do."
          >
            {Object.entries(SCOPES).map(([scope, words]) => (
              <Choice
                type="radio"
                name="scope"
                value={scope}
                checked={values.has("scope", scope)}
                {...words}
              />
            ))}
          </Group>
        </FoldedForm>
      </Panel>
    </Section>
  );
}

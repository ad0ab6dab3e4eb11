import { Hono } from "hono";
import { managedAgent } from "../../actions/agents.ts";
import { issueKey, type KeyKind, listKeys, revokeKey } from "../../actions/credentials.ts";
import { type Credential, KeyInput } from "../../contract/access.ts";
import { limits } from "../../contract/limits.ts";
import { ManageForm, RowAction } from "../manage/controls.tsx";
import { credentialName, LastUsed } from "../manage/credential-use.tsx";
import { done } from "../manage/flash.ts";
import { whole } from "../manage/lists.tsx";
import { Made } from "../manage/made.tsx";
import {
  field,
  onSubmit,
  param,
  parseFields,
  useFlash,
  useValues,
  type View,
} from "../manage/submission.tsx";
import { Button, Snippet } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure, Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { agentPage, agentPath } from "./frame.tsx";
import { setups } from "./snippets.ts";

function Setups({ origin }: { origin: string }) {
  const flash = useFlash();
  const key = flash?.from === "key" ? flash.secret : undefined;
  return (
    <Section title="Set it up">
      {!key && (
        <Notice>
          Put its key in place of <code>YOUR_KEY</code>, or make a new key to have it filled in.
        </Notice>
      )}
      <div class="folds">
        {setups(origin, key ?? "YOUR_KEY").map(({ title, hint, install, text }, index) => (
          <Disclosure summary={title} open={index === 0}>
            {install && (
              <>
                <p class="hint">{install.hint}</p>
                <Snippet text={install.text} label={`the install command for ${title}`} />
                <p class="hint">Then:</p>
              </>
            )}
            <Snippet text={text} label={`the set-up for ${title}`} />
            <p class="hint">{hint}</p>
          </Disclosure>
        ))}
      </div>
    </Section>
  );
}

const KINDS = {
  key: { path: "keys", noun: "key", revoking: "It stops working within seconds." },
  guest: {
    path: "guest-keys",
    noun: "guest key",
    revoking: "It stops at once, and so does every link that it made.",
  },
};

function Keys({ agent, kind, keys }: { agent: { id: string }; kind: KeyKind; keys: Credential[] }) {
  const { path, noun, revoking } = KINDS[kind];
  const action = `${agentPath(agent)}/${path}`;
  return (
    <>
      <Live id={path}>
        {keys.length === 0 ? (
          kind === "key" && <Notice tone="warn">It has no key, so it cannot ask anything.</Notice>
        ) : (
          <Rows>
            {keys.map((key) => (
              <Row
                title={credentialName(key, "Key")}
                detail={
                  <>
                    Made <Time at={key.createdAt} /> · <LastUsed credential={key} />
                  </>
                }
              >
                <RowAction
                  action={`${action}/${key.id}/revoke`}
                  verb="Revoke"
                  of={credentialName(key, "this key")}
                  ask={revoking}
                />
              </Row>
            ))}
          </Rows>
        )}
      </Live>
      <Panel>
        <ManageForm action={action} buttons={<Button>Make a {noun}</Button>}>
          <Field
            label={kind === "key" ? "Label" : "Where it will be used"}
            hint={kind === "key" ? "Optional. Where the new key will be used." : "Optional."}
            name="label"
            placeholder={kind === "key" ? "CI" : "Support site"}
            value={useValues(action).text("label")}
            maxlength={limits.displayNameChars}
            autocomplete="off"
          />
        </ManageForm>
      </Panel>
    </>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const agent = await managedAgent(context, param(c));
  const keysOf = (kind: KeyKind) => whole((query) => listKeys(context, agent.id, query, kind));
  const [keys, guestKeys] = await Promise.all([keysOf("key"), keysOf("guest")]);
  const content = (
    <>
      <Made from="key" label="key">
        Copy it now: it is not shown again. It is filled in below, too.
      </Made>
      <Made from="guest" label="guest key">
        Copy it now: it is not shown again. It belongs on your product’s server, and never with the agent or
        in a browser.
      </Made>
      <div class="columns">
        <Setups origin={context.origin} />
        <div>
          <Section title="Keys">
            <Keys agent={agent} kind="key" keys={keys} />
          </Section>
          <Disclosure summary="Guest keys" open={guestKeys.length > 0 || refusal !== undefined}>
            <div class="stack">
              <p class="hint">
                With one, your product makes links through which its own customers answer this agent.
              </p>
              <Keys agent={agent} kind="guest" keys={guestKeys} />
            </div>
          </Disclosure>
        </div>
      </div>
    </>
  );
  return agentPage(c, agent, "/connect", content, refusal);
};

export const connectRoutes = new Hono<Web>();

connectRoutes.get("/:id/connect", (c) => view(c));

for (const kind of ["key", "guest"] as const) {
  const { path, noun } = KINDS[kind];
  connectRoutes.post(
    `/:id/${path}`,
    onSubmit(view, async (c, form) => {
      const id = param(c);
      const { label } = parseFields(
        KeyInput,
        { label: field(form, "label") || undefined },
        { label: "Label" },
      );
      const { key } = await issueKey(c.var.context, id, label, kind);
      return done(c, agentPath({ id }, "/connect"), `Here is the new ${noun}`, { secret: key, from: kind });
    }),
  );

  connectRoutes.post(
    `/:id/${path}/:keyId/revoke`,
    onSubmit(view, async (c) => {
      const id = param(c);
      await revokeKey(c.var.context, id, param(c, "keyId"));
      return done(c, agentPath({ id }, "/connect"), `The ${noun} is revoked.`);
    }),
  );
}

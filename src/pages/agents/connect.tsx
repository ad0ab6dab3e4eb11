import { Hono } from "hono";
import { managedAgent } from "../../actions/agents.ts";
import { issueKey, listKeys, revokeKey } from "../../actions/credentials.ts";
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
  const key = useFlash()?.secret;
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

function Keys({ action, keys }: { action: string; keys: Credential[] }) {
  return (
    <Section title="Keys">
      <Live id="keys">
        {keys.length === 0 ? (
          <Notice tone="warn">It has no key, so it cannot ask anything.</Notice>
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
                  ask="It stops working within seconds."
                />
              </Row>
            ))}
          </Rows>
        )}
      </Live>
      <Panel>
        <ManageForm action={action} buttons={<Button>Make a key</Button>}>
          <Field
            label="Label"
            hint="Optional. Where the new key will be used."
            name="label"
            placeholder="CI"
            value={useValues(action).text("label")}
            maxlength={limits.displayNameChars}
            autocomplete="off"
          />
        </ManageForm>
      </Panel>
    </Section>
  );
}

const view: View = async (c, refusal) => {
  const { context } = c.var;
  const agent = await managedAgent(context, param(c));
  const keys = await whole((query) => listKeys(context, agent.id, query));
  const content = (
    <>
      <Made from="key" label="key">
        Copy it now: it is not shown again. It is filled in below, too.
      </Made>
      <div class="columns">
        <Setups origin={context.origin} />
        <Keys action={`${agentPath(agent)}/keys`} keys={keys} />
      </div>
    </>
  );
  return agentPage(c, agent, "/connect", content, refusal);
};

export const connectRoutes = new Hono<Web>();

connectRoutes.get("/:id/connect", (c) => view(c));

connectRoutes.post(
  "/:id/keys",
  onSubmit(view, async (c, form) => {
    const id = param(c);
    const { label } = parseFields(KeyInput, { label: field(form, "label") || undefined }, { label: "Label" });
    const { key } = await issueKey(c.var.context, id, label);
    return done(c, agentPath({ id }, "/connect"), "Here is the new key", { secret: key, from: "key" });
  }),
);

connectRoutes.post(
  "/:id/keys/:keyId/revoke",
  onSubmit(view, async (c) => {
    const id = param(c);
    await revokeKey(c.var.context, id, param(c, "keyId"));
    return done(c, agentPath({ id }, "/connect"), "The key is revoked.");
  }),
);

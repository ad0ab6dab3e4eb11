import type { Passkey } from "../../contract/passkey.ts";
import { RowAction } from "../manage/controls.tsx";
import { Button } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";

import { Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import { Fault } from "./fault.tsx";
import { NeedsTunnel, offersPasskeys } from "./reach.tsx";

/** The script shows the button where the browser can use it, and writes any refusal in the alert. */
function PasskeyButton({ step, origin, label }: { step: "add" | "sign-in"; origin: string; label: string }) {
  return (
    <div class="stack" data-passkey={step} data-origin={origin} hidden>
      <Fault />
      <div class={step === "add" ? "actions" : "stack"}>
        <Button type="button">
          <Icon name="secret" />
          {label}
        </Button>
      </div>
    </div>
  );
}

export function PasskeySignIn({ origin }: { origin: string }) {
  return offersPasskeys(origin) ? (
    <PasskeyButton step="sign-in" origin={origin} label="Sign in with a passkey" />
  ) : null;
}

function AddPasskey({ origin }: { origin: string }) {
  if (!offersPasskeys(origin)) {
    return (
      <Panel>
        <NeedsTunnel origin={origin}>
          Passkeys need HTTPS and a host name, and this server is at {origin}.
        </NeedsTunnel>
      </Panel>
    );
  }
  return (
    <Panel>
      <p class="hint">
        Sign in with your fingerprint, face or PIN, on every device that shares your passkeys.
      </p>
      <PasskeyButton step="add" origin={origin} label="Add a passkey" />
      <p class="hint" data-no-passkey>
        To add one, open <a href={`${origin}/settings`}>{origin}</a> in a browser with JavaScript and
        passkeys.
      </p>
    </Panel>
  );
}

function PasskeyRow({ passkey, origin }: { passkey: Passkey; origin: string }) {
  const { id, label, host, createdAt, lastUsedAt } = passkey;
  const detail = (
    <>
      {lastUsedAt ? "Used" : "Added"} <Time at={lastUsedAt ?? createdAt} />
      {host !== new URL(origin).hostname && ` · Works only on ${host}`}
    </>
  );
  return (
    <Row title={label} detail={detail}>
      <RowAction
        action={`/settings/passkeys/${id}/remove`}
        verb="Remove"
        of={`the passkey ${label}`}
        ask="It will no longer sign you in."
      />
    </Row>
  );
}

export function Passkeys({ passkeys, origin }: { passkeys: Passkey[]; origin: string }) {
  return (
    <Section title="Passkeys">
      <Live id="passkeys">
        {passkeys.length > 0 && (
          <Rows>
            {passkeys.map((passkey) => (
              <PasskeyRow passkey={passkey} origin={origin} />
            ))}
          </Rows>
        )}
      </Live>
      <AddPasskey origin={origin} />
    </Section>
  );
}

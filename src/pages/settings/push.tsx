import type { PushDevice } from "../../contract/push.ts";
import { RowAction } from "../manage/controls.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import { Fault } from "./fault.tsx";
import { NeedsTunnel, offersPush } from "./reach.tsx";

// Only the browser knows where it stands, so push.js shows the parts whose `data-when` names its state.

/** For the inbox, whose page must load push.js. It stays hidden unless one tap would turn notifications on. */
export function PushOffer() {
  return (
    <div data-push="offer" hidden>
      <div class="panel stack" data-when="off" hidden>
        <div>
          <p class="label">Know when an agent needs you</p>
          <p class="hint">Get a notification on this device that opens the card.</p>
        </div>
        <Fault />
        <div class="actions">
          <Button type="button" data-subscribe>
            Turn on notifications
          </Button>
          <Button type="button" tone="quiet" data-dismiss>
            Not now
          </Button>
        </div>
      </div>
    </div>
  );
}

function ThisDevice({ origin }: { origin: string }) {
  return (
    <div class="stack" data-push="settings">
      <p class="hint">
        A notification for each new ask, which opens its card. Notes are silent, and a burst buzzes once.
      </p>
      <div class="stack" data-when="off" hidden>
        <Fault />
        <div class="actions">
          <Button type="button" tone="primary" data-subscribe>
            Turn on for this device
          </Button>
        </div>
      </div>
      <div data-when="on" hidden>
        <Notice tone="good">Notifications are on for this device.</Notice>
      </div>
      <div data-when="blocked" hidden>
        <Notice tone="warn">
          This browser blocks notifications from Holdpoint. Allow them in its site settings, then reload.
        </Notice>
      </div>
      <div data-when="unsupported" hidden>
        <Notice tone="warn">
          This browser offers no push notifications here. On an iPhone or iPad, choose Share, then Add to Home
          Screen, and open Holdpoint from there.
        </Notice>
      </div>
      <div data-when="insecure" hidden>
        {offersPush(origin) ? (
          <Notice tone="warn">
            Push needs HTTPS. Open Holdpoint at <a href={origin}>{origin}</a>.
          </Notice>
        ) : (
          <NeedsTunnel origin={origin}>Push needs HTTPS, and this server is at {origin}.</NeedsTunnel>
        )}
      </div>
      <noscript>
        <Notice tone="warn">Turning them on needs JavaScript, and HTTPS.</Notice>
      </noscript>
    </div>
  );
}

function DeviceRow({ device: { id, label, createdAt, lastError } }: { device: PushDevice }) {
  const name = label ?? "A device";
  return (
    <Row
      title={name}
      detail={
        lastError ?? (
          <>
            Turned on <Time at={createdAt} />
          </>
        )
      }
    >
      <RowAction action={`/settings/push/${id}/test`} verb="Test" of={name} />
      <RowAction action={`/settings/push/${id}/remove`} verb="Turn off" of={name} />
    </Row>
  );
}

export function Push({ devices, origin }: { devices: PushDevice[]; origin: string }) {
  return (
    <Section title="Push notifications">
      <Panel>
        <ThisDevice origin={origin} />
      </Panel>
      <Live id="push-devices">
        {devices.length > 0 && (
          <Rows>
            {devices.map((device) => (
              <DeviceRow device={device} />
            ))}
          </Rows>
        )}
      </Live>
    </Section>
  );
}

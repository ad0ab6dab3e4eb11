import type { Context } from "../../actions/context.ts";
import { isAdmin } from "../../rules/access.ts";
import { listSlackPairings, readSlack } from "../../slack/actions.ts";
import { ManageForm, RowAction } from "../manage/controls.tsx";
import { whole } from "../manage/lists.tsx";
import { Made } from "../manage/made.tsx";
import { Button } from "../ui/button.tsx";
import { Live, Panel, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";

export const SLACK_PATH = "/settings/slack";

export const MadeSlackCommand = () => (
  <Made from="slack" label="pairing command">
    Send this anywhere in Slack. It works once, within 15 minutes.
  </Made>
);

/** A member's own part of Slack. Until it is connected, only admins see anything: the way to connect it. */
export async function slackSection(context: Context) {
  const admin = isAdmin(context.actor);
  const { connected, team } = await readSlack(context);
  if (!connected) {
    return (
      admin && (
        <p class="hint aside">
          Does your team work in Slack? <a href={SLACK_PATH}>Connect Slack</a>
        </p>
      )
    );
  }
  const pairings = await whole((query) => listSlackPairings(context, query));
  return (
    <Section title="Slack">
      <Panel>
        <p class="hint">
          Get each ask as a message in <bdi>{team}</bdi>, and answer it there.{" "}
          {admin && <a href={SLACK_PATH}>Manage the app and its channels</a>}
        </p>
        <ManageForm action={`${SLACK_PATH}/pairings`} buttons={<Button>Pair my Slack account</Button>} />
      </Panel>
      <Live id="slack-pairings">
        {pairings.length > 0 && (
          <Rows>
            {pairings.map(({ id, user, lastError, createdAt }) => (
              <Row
                title={user}
                detail={
                  lastError ?? (
                    <>
                      Paired <Time at={createdAt} />
                    </>
                  )
                }
              >
                <RowAction
                  action={`${SLACK_PATH}/pairings/${id}/remove`}
                  verb="Unpair"
                  of={user}
                  ask="Its presses will settle nothing."
                />
              </Row>
            ))}
          </Rows>
        )}
      </Live>
    </Section>
  );
}

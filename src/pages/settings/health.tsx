import { Hono } from "hono";
import { listWebhooks } from "../../actions/webhooks.ts";
import { listLags } from "../../actions/workspace.ts";
import { whole } from "../manage/lists.tsx";
import { Badge } from "../ui/badge.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { settingsPage } from "./frame.tsx";
import { WebhookRow } from "./webhook-parts.tsx";

export const healthRoutes = new Hono<Web>();

healthRoutes.get("/health", async (c) => {
  const { context } = c.var;
  const [allLags, webhooks] = await Promise.all([
    listLags(context),
    whole((query) => listWebhooks(context, query)),
  ]);
  // A failing webhook is behind too, and once is enough to say so.
  const lags = allLags.filter(({ destination }) => !destination.startsWith("webhook:"));
  const failing = webhooks.filter(
    ({ enabled, failingSince, warning }) => failingSince !== null || (enabled && warning),
  );
  return settingsPage(
    c,
    "health",
    <Live id="health">
      <Section title="Webhooks">
        {failing.length === 0 ? (
          <Empty title="No webhook is failing" />
        ) : (
          <Rows>
            {failing.map((webhook) => (
              <WebhookRow webhook={webhook} agents={[]} />
            ))}
          </Rows>
        )}
      </Section>
      <Section title="Lists and notifications">
        {lags.length === 0 ? (
          <Empty title="Nothing is behind">
            Every change is reaching the lists, its task and the notifications.
          </Empty>
        ) : (
          <>
            <Rows>
              {lags.map(({ source, destination, since, error }) => (
                <Row
                  title={`${source} → ${destination}`}
                  detail={
                    <>
                      First failed <Time at={since} /> · {error}
                    </>
                  }
                >
                  <Badge tone="warn">Behind</Badge>
                </Row>
              ))}
            </Rows>
            <p class="hint aside">
              Each is being retried. Until it gets through, lists or notifications may be late.
            </p>
          </>
        )}
      </Section>
    </Live>,
  );
});

import { Hono } from "hono";
import { listWebhooks } from "../../actions/webhooks.ts";
import { listLags } from "../../actions/workspace.ts";
import { whole } from "../manage/lists.tsx";
import { Badge } from "../ui/badge.tsx";
import { Empty } from "../ui/notice.tsx";
import { Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";
import type { Web } from "../web.ts";
import { settingsPage } from "./frame.tsx";
import { WebhookRow } from "./webhook-parts.tsx";

export const healthRoutes = new Hono<Web>();

healthRoutes.get("/health", async (c) => {
  const { context } = c.var;
  const [lags, webhooks] = await Promise.all([
    listLags(context),
    whole((query) => listWebhooks(context, query)),
  ]);
  const failing = webhooks.filter(({ failingSince }) => failingSince !== null);
  return settingsPage(
    c,
    "health",
    <>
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
      <Section title="Outboxes">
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
              Nothing is lost: each is retried until it gets through. Lists and notifications may be late
              until then.
            </p>
          </>
        )}
      </Section>
    </>,
  );
});

import type { DeliveryAttempt } from "../../contract/delivery.ts";
import type { Page } from "../../contract/values.ts";
import { ManageForm, RowAction } from "../manage/controls.tsx";
import { Pager } from "../manage/lists.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";

function AttemptRow({ path, attempt, newest }: { path: string; attempt: DeliveryAttempt; newest: boolean }) {
  const { eventId, type, at, durationMs, ok, status, error, retryAt } = attempt;
  const title = (
    <>
      {type}{" "}
      <Badge tone={ok ? "good" : "danger"} icon={ok ? "check" : "cross"}>
        {status ?? "No reply"}
      </Badge>
    </>
  );
  const detail = (
    <>
      <Time at={at} /> · {durationMs}&nbsp;ms{status === null && ` · ${error}`}
      {newest && retryAt && (
        <>
          {" "}
          · Next try <Time at={retryAt} due />
        </>
      )}
    </>
  );
  return (
    <Row title={title} detail={detail}>
      {newest && attempt.redeliverable && (
        <RowAction action={`${path}/events/${encodeURIComponent(eventId)}`} verb="Resend" of={type} />
      )}
    </Row>
  );
}

export function Attempts({
  path,
  attempts: { items, next },
}: {
  path: string;
  attempts: Page<DeliveryAttempt>;
}) {
  const newestOf = (eventId: string) => items.find((attempt) => attempt.eventId === eventId);
  return (
    <Section
      title="Attempts"
      aside={<ManageForm action={`${path}/test`} buttons={<Button>Send a test event</Button>} />}
    >
      <Live id="attempts">
        {items.length === 0 ? (
          <Empty title="Nothing sent yet" icon="clock" />
        ) : (
          <Rows>
            {items.map((attempt) => (
              <AttemptRow path={path} attempt={attempt} newest={newestOf(attempt.eventId) === attempt} />
            ))}
          </Rows>
        )}
        <Pager next={next} />
      </Live>
    </Section>
  );
}

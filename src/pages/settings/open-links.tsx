import type { SignInLink } from "../../contract/access.ts";
import type { Named } from "../../contract/values.ts";
import { RowAction } from "../manage/controls.tsx";
import { Live, Row, Rows, Section } from "../ui/panel.tsx";
import { Time } from "../ui/time.tsx";

interface Props {
  title: string;
  /** The page's own path, under which it takes `/links/{id}/revoke`. */
  path: string;
  links: SignInLink[];
  /** Whose links to show. */
  members: Named[];
}

/** The sign-in links that still work. */
export function OpenLinks({ title, path, links, members }: Props) {
  const rows = links.flatMap(({ id, memberId, createdAt, expiresAt }) => {
    const name = members.find((member) => member.id === memberId)?.name;
    if (name === undefined) return [];
    const detail = (
      <>
        {createdAt && (
          <>
            Made <Time at={createdAt} /> ·{" "}
          </>
        )}
        Expires <Time at={expiresAt} due />
      </>
    );
    return (
      <Row title={name} detail={detail}>
        <RowAction
          action={`${path}/links/${id}/revoke`}
          verb="Revoke"
          of={`the link for ${name}`}
          ask="It stops working at once."
        />
      </Row>
    );
  });
  return (
    <Live id="links">
      {rows.length > 0 && (
        <Section title={title}>
          <Rows>{rows}</Rows>
        </Section>
      )}
    </Live>
  );
}

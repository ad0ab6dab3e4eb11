import type { PropsWithChildren } from "hono/jsx";
import { OPEN_PER_PAGE, type OpenAsks } from "../../actions/inbox.ts";
import type { Ask } from "../../contract/ask.ts";
import { LinkButton, Snippet } from "../ui/button.tsx";
import { Live } from "../ui/panel.tsx";
import type { WebContext } from "../web.ts";
import { Card } from "./card.tsx";

/** In characters of JSON. They keep a list quick to load, however much its agents wrote. */
const ONE_CARD = 16_000;
const ALL_CARDS = 28_000;

export const KeptDraft = ({ text }: { text: string }) => (
  <div class="field">
    <p class="hint">Your draft, kept here to copy</p>
    <Snippet label="your draft" text={text} />
  </div>
);

/** Cards that the script keeps up to date one by one. A page has one such list. */
export const Cards = ({ children }: PropsWithChildren) => (
  <>
    <div id="cards" class="stack live">
      {children}
    </div>
    <template id="kept-draft">
      <KeptDraft text="" />
    </template>
  </>
);

export function CardList({ asks, inRecord }: { asks: Ask[]; inRecord?: boolean }) {
  let room = ALL_CARDS;
  const cards = asks.map((ask) => {
    const size = JSON.stringify(ask).length;
    const brief = size > Math.min(ONE_CARD, room);
    if (!brief) room -= size;
    return <Card ask={ask} brief={brief} inRecord={inRecord} />;
  });
  return <Cards>{cards}</Cards>;
}

/** How many open asks the address says to pass over. */
export function offsetOf(c: WebContext): number {
  const from = Number(c.req.query("from"));
  return Number.isSafeInteger(from) && from > 0 ? from : 0;
}

/** A page of open asks, with links to the pages on either side. Its children show when there are none. */
export function OpenCards({
  open,
  from = 0,
  children,
}: PropsWithChildren<{ open: OpenAsks; from?: number }>) {
  return (
    <>
      <CardList asks={open.items} />
      <Live id="after-cards">
        {open.items.length === 0 && from === 0 && children}
        {(from > 0 || open.more) && (
          <div class="actions">
            {from > 0 && (
              <LinkButton href={`?from=${Math.max(from - OPEN_PER_PAGE, 0)}`}>Previous page</LinkButton>
            )}
            {open.more && <LinkButton href={`?from=${from + open.items.length}`}>Next page</LinkButton>}
          </div>
        )}
      </Live>
    </>
  );
}

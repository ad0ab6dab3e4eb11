import type { PropsWithChildren } from "hono/jsx";
import { OPEN_PER_PAGE, type OpenAsks } from "../../actions/inbox.ts";
import type { Ask } from "../../contract/ask.ts";
import { compactJson } from "../../rules/card/exact.ts";
import { Snippet } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { PageLinks } from "../ui/page-links.tsx";
import { Live } from "../ui/panel.tsx";
import { useBudget, type WebContext } from "../web.ts";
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

/** The script takes this as its card's draft. Were it in the boxes, an edit would pass for the agent's own call. */
export function GivenDraft({ typed }: { typed: URLSearchParams }) {
  const draft = typed.toString();
  // The attribute escapes the ampersands between fields, which are few.
  if (useBudget().take(draft.length)) return <template data-typed={draft} />;
  return <Notice tone="warn">What you had written is too large to put back in the form.</Notice>;
}

/** Cards that the script keeps up to date one by one. A page has one such list. */
export const Cards = ({ from, children }: PropsWithChildren<{ from?: number }>) => (
  <>
    <div id="cards" class="stack live" data-from={from}>
      {children}
    </div>
    <template id="kept-draft">
      <KeptDraft text="" />
    </template>
  </>
);

/** Or less, once that is more than one card may have. */
function sizeOf(ask: Ask): number {
  const call = ask.kind === "approval" ? compactJson(ask.tool.arguments).length : 0;
  return call > ONE_CARD ? call : compactJson(ask).length;
}

export const fitsList = (ask: Ask): boolean => sizeOf(ask) <= ONE_CARD;

/** Each ask, and whether the list has room only for its headline. */
export function withinBudget(asks: Ask[]): { ask: Ask; brief: boolean }[] {
  let room = ALL_CARDS;
  return asks.map((ask) => {
    const size = sizeOf(ask);
    const brief = size > Math.min(ONE_CARD, room);
    if (!brief) room -= size;
    return { ask, brief };
  });
}

export function CardList({ asks, inRecord, from }: { asks: Ask[]; inRecord?: boolean; from?: number }) {
  return (
    <Cards from={from}>
      {withinBudget(asks).map((card) => (
        <Card {...card} inRecord={inRecord} />
      ))}
    </Cards>
  );
}

/** How many open asks the address says to pass over. */
export function offsetOf(c: WebContext): number {
  const from = Number(c.req.query("from"));
  return Number.isSafeInteger(from) && from > 0 ? from : 0;
}

/** What follows a page of open asks: links to the pages on either side, or its children if there are no asks. */
export function AfterCards({ open: { items, from, more }, children }: PropsWithChildren<{ open: OpenAsks }>) {
  return (
    <Live id="after-cards">
      {items.length === 0 && children}
      <PageLinks from={from} size={OPEN_PER_PAGE} next={more ? from + items.length : null} />
    </Live>
  );
}

export function OpenCards({ open, children }: PropsWithChildren<{ open: OpenAsks }>) {
  return (
    <>
      <CardList asks={open.items} from={open.from} />
      <AfterCards open={open}>{children}</AfterCards>
    </>
  );
}

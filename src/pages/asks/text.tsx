import type { Ask } from "../../contract/ask.ts";
import { offsetOf } from "../card/list.tsx";
import { page } from "../respond.tsx";
import { JsonText } from "../text/prose.tsx";
import { PageLinks } from "../ui/page-links.tsx";
import { PageHeader } from "../ui/panel.tsx";
import type { WebContext } from "../web.ts";

/** A character takes six bytes at most, so no part is ever cut. */
const PART_CHARS = 100_000;

/** An ask that its card could not show whole: all of its JSON, a part at a time. */
export function textPage(c: WebContext, ask: Ask): Promise<Response> {
  const json = JSON.stringify(ask);
  const from = Math.min(offsetOf(c), json.length - 1);
  const to = Math.min(from + PART_CHARS, json.length);
  const count = (value: number) => value.toLocaleString("en-US");
  const title = "The whole ask, as JSON";
  return page(
    c,
    { title, section: "inbox" },
    <>
      <PageHeader
        title={title}
        detail={`Characters ${count(from + 1)} to ${count(to)} of ${count(json.length)}`}
        back={{ href: `${c.var.frame?.base ?? ""}/asks/${ask.id}`, label: "Card" }}
      />
      <JsonText text={json.slice(from, to)} />
      <PageLinks from={from} size={PART_CHARS} next={to < json.length ? to : null} />
    </>,
  );
}

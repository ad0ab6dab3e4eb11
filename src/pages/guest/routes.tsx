import { Hono } from "hono";
import { defineMiddleware } from "hono/handler";
import { bearerContext } from "../../actions/context.ts";
import { listGuestAsks, watchGuestAsks } from "../../actions/guests.ts";
import { allowedOrigins } from "../../actions/workspace.ts";
import { CardsQuery } from "../../contract/cards.ts";
import { parse } from "../../contract/errors.ts";
import { notForGuests } from "../../rules/access.ts";
import { askRoutes } from "../asks/routes.tsx";
import { CardList } from "../card/list.tsx";
import { Shell } from "../embed/shell.tsx";
import { fragment, page } from "../respond.tsx";
import { Empty } from "../ui/notice.tsx";
import { Live, PageHeader } from "../ui/panel.tsx";
import { visitFrom, type Web } from "../web.ts";

const base = "/guest";

/** As in an embed, the token comes in a header from the page's script, and no cookie counts. */
const byGuestLink = defineMiddleware<Web>(async (c, next) => {
  c.set("frame", { base, ancestors: await allowedOrigins(c.env) });
  const authorization = c.req.header("Authorization");
  const posts = c.req.method === "POST";
  if (!authorization && !posts) return fragment(c, <Shell />);
  c.set("context", await bearerContext(visitFrom(c), authorization, ["guest token"]));
  if (posts && !c.req.path.endsWith("/answer")) throw notForGuests();
  return next();
});

export const guestRoutes = new Hono<Web>();

guestRoutes.use(`${base}/*`, byGuestLink);

guestRoutes.get(base, async (c) => {
  const { items } = await listGuestAsks(c.var.context);
  const open = items.filter(({ outcome }) => !outcome);
  const title = "Your requests";
  return page(
    c,
    { title },
    <>
      <PageHeader title={title} detail={<bdi>{c.var.context.actor.name}</bdi>} />
      <Live id="nothing-open">
        {items.length === 0 && <Empty title="Nothing is waiting for you">Anything new appears here.</Empty>}
      </Live>
      <CardList asks={[...open, ...items.filter(({ outcome }) => outcome).reverse()]} />
    </>,
  );
});

guestRoutes.get(`${base}/changes`, async (c) => {
  const { seen, wait } = parse(CardsQuery, c.req.query());
  const { items, revision } = await watchGuestAsks(c.var.context, seen, wait);
  const waitingOn = items.flatMap(({ id, actions }) => (actions?.length ? id : []));
  return c.json({ revision, waitingOn }, 200, { "Cache-Control": "no-store" });
});

guestRoutes.route(base, askRoutes);

// Where the links in a mail lead. Scanners open every link, so a GET only offers a button. These pages read
// no cookie, and so take a POST from anywhere, as a mail client's own Unsubscribe button sends it.

import { Hono } from "hono";
import type { Child } from "hono/jsx";
import { confirmEmail, DEAD_LINK, openEmailLink, unsubscribeByLink } from "../actions/email.ts";
import { gatePage } from "./respond.tsx";
import { Button, LinkButton } from "./ui/button.tsx";
import { visitFrom, type Web, type WebContext } from "./web.ts";

function linkPage(c: WebContext, title: string, text: Child, more: { button?: string; status?: 404 } = {}) {
  return gatePage(
    c,
    { title, status: more.status },
    <>
      <h1>{title}</h1>
      <p class="muted">{text}</p>
      {more.button ? (
        <form class="stack" method="post">
          <Button tone="primary">{more.button}</Button>
        </form>
      ) : (
        <LinkButton href="/settings/notifications">Notification settings</LinkButton>
      )}
    </>,
  );
}

export const emailLinkRoutes = new Hono<Web>();

emailLinkRoutes.get("/email/confirm/:code", async (c) => {
  const link = await openEmailLink(visitFrom(c), "confirm", c.req.param("code"));
  if (!link) return linkPage(c, "Link expired", DEAD_LINK, { status: 404 });
  const text = (
    <>
      {link.destination.address} will get mail when an agent needs <bdi>{link.context.actor.name}</bdi>.
    </>
  );
  return linkPage(c, "Confirm your address", text, { button: "Confirm" });
});

emailLinkRoutes.post("/email/confirm/:code", async (c) => {
  const { address } = await confirmEmail(visitFrom(c), c.req.param("code"));
  return linkPage(c, "Address confirmed", `New asks are mailed to ${address}.`);
});

emailLinkRoutes.get("/email/unsubscribe/:code", async (c) => {
  const link = await openEmailLink(visitFrom(c), "unsubscribe", c.req.param("code"));
  if (!link) return linkPage(c, "Link expired", "Its address has been removed or changed.", { status: 404 });
  return linkPage(c, "Unsubscribe", `Stop all mail to ${link.destination.address}?`, {
    button: "Unsubscribe",
  });
});

emailLinkRoutes.post("/email/unsubscribe/:code", async (c) => {
  await unsubscribeByLink(visitFrom(c), c.req.param("code"));
  return linkPage(c, "Unsubscribed", "No more mail is sent to this address.");
});

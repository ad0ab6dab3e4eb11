import { Hono } from "hono";
import { page } from "../respond.tsx";
import { PageHeader } from "../ui/panel.tsx";
import type { Web } from "../web.ts";

export const inboxRoutes = new Hono<Web>();

inboxRoutes.get("/", (c) => page(c, { title: "Inbox", section: "inbox" }, <PageHeader title="Inbox" />));

import type { Child } from "hono/jsx";
import { isAdmin } from "../../rules/access.ts";
import type { AssetName } from "../assets.ts";
import { Done } from "../manage/made.tsx";
import { managePage, type Refusal } from "../manage/submission.tsx";
import { PageHeader, Tabs } from "../ui/panel.tsx";
import type { WebContext } from "../web.ts";

const TABS = {
  account: { href: "/settings", label: "Account", forAdmins: false },
  notifications: { href: "/settings/notifications", label: "Notifications", forAdmins: false },
  webhooks: { href: "/settings/webhooks", label: "Webhooks", forAdmins: false },
  members: { href: "/settings/members", label: "Members", forAdmins: true },
  workspace: { href: "/settings/workspace", label: "Workspace", forAdmins: true },
  policy: { href: "/settings/policy", label: "Tools", forAdmins: true },
  audit: { href: "/settings/audit", label: "Audit", forAdmins: true },
  health: { href: "/settings/health", label: "Health", forAdmins: true },
};

type Tab = keyof typeof TABS;

const SCRIPTS: Partial<Record<Tab, AssetName[]>> = { account: ["passkeys.js"], notifications: ["push.js"] };

export const settingsPath = (tab: Tab): string => TABS[tab].href;

export function settingsPage(c: WebContext, tab: Tab, content: Child, refusal?: Refusal): Promise<Response> {
  const tabs = Object.values(TABS)
    .filter(({ forAdmins }) => !forAdmins || isAdmin(c.var.context.actor))
    .map((shown) => ({ ...shown, current: shown === TABS[tab] }));
  return managePage(
    c,
    { title: TABS[tab].label, section: "settings", assets: SCRIPTS[tab] },
    refusal,
    <>
      <PageHeader title="Settings" />
      <Tabs label="Settings" tabs={tabs} />
      <Done />
      {content}
    </>,
  );
}

/** The page of one member or one webhook, under its tab. */
export function detailPage(
  c: WebContext,
  tab: Tab,
  header: { title: string; detail: Child },
  content: Child,
  refusal?: Refusal,
) {
  return managePage(
    c,
    { title: header.title, section: "settings" },
    refusal,
    <>
      <PageHeader {...header} back={TABS[tab]} />
      <Done />
      {content}
    </>,
  );
}

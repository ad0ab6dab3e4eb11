import type { PropsWithChildren } from "hono/jsx";
import { type AssetName, assetUrl, CANVAS } from "./assets.ts";
import { Avatar } from "./ui/badge.tsx";
import { Icon } from "./ui/icon.tsx";
import { useViewer } from "./web.ts";

const SECTIONS = [
  { id: "inbox", href: "/", label: "Inbox" },
  { id: "runs", href: "/runs", label: "Runs" },
  { id: "tasks", href: "/tasks", label: "Tasks" },
  { id: "agents", href: "/agents", label: "Agents" },
  { id: "settings", href: "/settings", label: "Settings" },
] as const;

export interface PageOptions {
  title: string;
  section?: (typeof SECTIONS)[number]["id"];
  status?: number;
  /** Scripts and stylesheets that only this page loads: `static/push.ts` is "push.js". */
  assets?: AssetName[];
  /** Where live updates fetch the page. A reply to a POST that gives none gets no updates. */
  source?: string;
  /** The number of open asks, if the page has counted them already. */
  count?: number;
}

type Props = PropsWithChildren<PageOptions>;

function Document({ title, assets = [], source, children }: Props) {
  const { context, base } = useViewer();
  const names: AssetName[] = ["app.css", "app.js", ...assets];
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width,initial-scale=1,viewport-fit=cover" />
        <title>{`${title} · Holdpoint`}</title>
        <meta name="theme-color" media="(prefers-color-scheme:light)" content={CANVAS.light} />
        <meta name="theme-color" media="(prefers-color-scheme:dark)" content={CANVAS.dark} />
        <meta
          name="htmx-config"
          content="includeIndicatorCSS:false,history:false,defaultTimeout:0,defaultSettleDelay:0"
        />
        <link rel="icon" href={assetUrl("icon.svg")} />
        <link rel="apple-touch-icon" href={assetUrl("icon-180.png")} />
        {!base && <link rel="manifest" href="/manifest.webmanifest" />}
        {names.map((name) =>
          name.endsWith(".css") ? (
            <link rel="stylesheet" href={assetUrl(name)} />
          ) : (
            <script defer blocking="render" src={assetUrl(name)} />
          ),
        )}
      </head>
      <body data-member={context?.actor.id} data-base={base} data-source={source} data-now={Date.now()}>
        {children}
        <p id="announcer" class="visually-hidden" role="status" />
      </body>
    </html>
  );
}

function Brand() {
  return (
    <span class="brand">
      <img src={assetUrl("icon.svg")} alt="" width="28" height="28" />
      Holdpoint
    </span>
  );
}

const Offline = () => (
  <p id="offline" class="offline" role="status" hidden>
    Reconnecting…
  </p>
);

export function AppLayout({ children, count = 0, ...options }: Props) {
  const name = useViewer().context?.actor.name ?? "";
  return (
    <Document {...options} title={count > 0 ? `(${count}) ${options.title}` : options.title}>
      <header class="rail">
        <a class="skip button primary" href="#main">
          Skip to content
        </a>
        <Brand />
        <nav aria-label="Main">
          {SECTIONS.map(({ id, href, label }) => (
            <a href={href} aria-current={id === options.section ? "page" : undefined}>
              <Icon name={id} />
              {label}
              {id === "inbox" && (
                <span id="count" data-live data-count={count}>
                  {count > 0 && (
                    <span class="count">
                      {count}
                      <span class="visually-hidden"> open</span>
                    </span>
                  )}
                </span>
              )}
            </a>
          ))}
        </nav>
        <form class="account" method="post" action="/sign-out">
          <Avatar name={name} person />
          <bdi>{name}</bdi>
          <button type="submit" class="button quiet" aria-label="Sign out" title="Sign out">
            <Icon name="leave" />
          </button>
        </form>
      </header>
      <main id="main" class="page">
        {children}
      </main>
      <Offline />
    </Document>
  );
}

export function FramedLayout({ children, ...options }: Props) {
  return (
    <Document {...options}>
      <main id="main" class="page framed">
        {children}
      </main>
      <Offline />
    </Document>
  );
}

export function GateLayout({ children, ...options }: Props) {
  return (
    <Document {...options}>
      <main id="main" class="gate">
        <Brand />
        <div class="panel stack">{children}</div>
      </main>
    </Document>
  );
}

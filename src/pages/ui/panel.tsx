import type { Child, PropsWithChildren } from "hono/jsx";
import { Icon } from "./icon.tsx";

interface HeaderProps {
  title: Child;
  /** A line under the title. */
  detail?: Child;
  back?: { href: string; label: string };
}

/** A page's one h1. Its children sit beside it. */
export function PageHeader({ title, detail, back, children }: PropsWithChildren<HeaderProps>) {
  return (
    <div class="page-header">
      {back && (
        <a class="back" href={back.href}>
          <Icon name="back" />
          {back.label}
        </a>
      )}
      <div class="page-title">
        <h1 dir="auto">{title}</h1>
        {children}
      </div>
      {detail && <div class="cluster muted">{detail}</div>}
    </div>
  );
}

/** A heading, with an optional control beside it, over a panel, a list or cards. */
export function Section({ title, aside, children }: PropsWithChildren<{ title: string; aside?: Child }>) {
  return (
    <section class="section">
      <div class="section-title">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export const Panel = ({ children }: PropsWithChildren) => <div class="panel stack">{children}</div>;

export const Rows = ({ children }: PropsWithChildren) => <ul class="rows">{children}</ul>;

interface RowProps {
  title: Child;
  detail?: Child;
  /** An avatar or an icon. */
  lead?: Child;
  /** Makes the row a link. Its children, which sit at its end, stay outside the link. */
  href?: string;
}

export function Row({ title, detail, lead, href, children }: PropsWithChildren<RowProps>) {
  const Tag = href ? "a" : "div";
  return (
    <li class="row">
      <Tag class="row-main" href={href}>
        {lead}
        <span>
          <span class="label" dir="auto">
            {title}
          </span>
          {detail && <span class="hint">{detail}</span>}
        </span>
      </Tag>
      {children && <div class="cluster">{children}</div>}
    </li>
  );
}

/** Links between the views of one page. */
export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { href: string; label: string; current: boolean }[];
}) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a href={tab.href} aria-current={tab.current ? "page" : undefined}>
          {tab.label}
        </a>
      ))}
    </nav>
  );
}

/** In a `Live` list it needs an `id`, by which it stays open when rows are added above it. */
export function Disclosure({
  id,
  summary,
  open,
  children,
}: PropsWithChildren<{ id?: string; summary: Child; open?: boolean }>) {
  return (
    <details id={id} class="disclosure" open={open}>
      <summary>{summary}</summary>
      <div class="stack">{children}</div>
    </details>
  );
}

/** Kept up to date as the records change. Put nothing in it that a person types into. */
export function Live({ id, children }: PropsWithChildren<{ id: string }>) {
  return (
    <div id={id} class="stack live" data-live>
      {children}
    </div>
  );
}

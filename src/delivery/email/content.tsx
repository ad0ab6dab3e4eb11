import { clip } from "../../rules/card/headline.ts";

/** One paragraph of a mail. Only `link` is ever a link. */
export interface Item {
  title: string;
  body: string;
  link: { label: string; url: string };
}

export interface Content {
  subject: string;
  items: Item[];
  footer: string;
  unsubscribeUrl?: string;
}

const BUTTON =
  "display:inline-block;padding:10px 16px;border-radius:6px;background:#1f2937;color:#fff;text-decoration:none";

function htmlOf({ items, footer, unsubscribeUrl }: Content): string {
  const page = (
    <html lang="en">
      <body style="font:16px/1.5 system-ui,sans-serif;max-width:36em;overflow-wrap:anywhere">
        {items.map(({ title, body, link }) => (
          <div style="margin-bottom:24px">
            <strong>{title}</strong>
            <p dir="auto" style="margin:4px 0 12px">
              {body}
            </p>
            <a href={link.url} style={BUTTON}>
              {link.label}
            </a>
          </div>
        ))}
        <p style="font-size:13px;color:#666">
          {footer} {unsubscribeUrl && <a href={unsubscribeUrl}>Unsubscribe</a>}
        </p>
      </body>
    </html>
  );
  return `<!doctype html>${page}`;
}

/** A body is set in, so that an agent's words cannot pass for one of Holdpoint's own lines. */
function textOf({ items, footer, unsubscribeUrl }: Content): string {
  const paragraphs = items.map(({ title, body, link }) => `${title}\n> ${body}\n${link.label}: ${link.url}`);
  const unsubscribe = unsubscribeUrl ? `\nUnsubscribe: ${unsubscribeUrl}` : "";
  return `${[...paragraphs, footer + unsubscribe].join("\n\n")}\n`;
}

export function render(content: Content): { subject: string; text: string; html: string } {
  // A reader would decode "=?…?=" into characters that were never checked.
  const subject = clip(content.subject, 120).replaceAll("=?", "= ?");
  return { subject, text: textOf(content), html: htmlOf(content) };
}

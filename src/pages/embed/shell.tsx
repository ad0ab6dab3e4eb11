import { raw } from "hono/html";
import { assetUrl } from "../assets.ts";
import { Notice } from "../ui/notice.tsx";

/** What a frame loads first. It holds nothing of the session: its script fetches that with the link's secret. */
export function Shell() {
  return (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width,initial-scale=1" />
          <title>Holdpoint</title>
          <link rel="stylesheet" href={assetUrl("app.css")} />
          <script defer src={assetUrl("embed.js")} />
        </head>
        <body>
          <main class="page framed">
            <noscript>
              <Notice tone="warn">This view of Holdpoint needs JavaScript.</Notice>
            </noscript>
          </main>
        </body>
      </html>
    </>
  );
}

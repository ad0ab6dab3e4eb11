import { renderToStaticMarkup, renderToString } from "react-dom/server";
import { App } from "./app.jsx";

export function renderPage(props) {
  const app = { __html: renderToString(<App {...props} />) };
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Help · Example Shop</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/browser.css" />
        <script type="module" src="/browser.js" />
      </head>
      <body>
        <div id="root" data-props={JSON.stringify(props)} dangerouslySetInnerHTML={app} />
      </body>
    </html>
  );
  return `<!doctype html>${renderToStaticMarkup(page)}`;
}

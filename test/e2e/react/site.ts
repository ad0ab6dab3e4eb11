import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { tempFolder } from "../../support/cli.ts";

/** Waiting out the guard against slips costs a second a click, so only its own test has it. */
const UNGUARDED = "#root [data-guarded] { pointer-events: auto }";

async function bundle(contents, options) {
  const stdin = { contents, resolveDir: import.meta.dirname, loader: "jsx" };
  const shared = { stdin, bundle: true, write: false, jsx: "automatic", tsconfigRaw: {}, outdir: "out" };
  return (await build({ ...shared, ...options })).outputFiles.map(({ text }) => text);
}

/** Serves host.jsx on an origin of its own. `add` gives the address of a page with these props and tokens. */
export async function startSite() {
  const [[script, styles], [renderer]] = await Promise.all([
    bundle(
      'import "holdpoint/react/styles.css"; import { hydrate } from "./host.jsx"; hydrate(window.props);',
    ),
    bundle(
      `import { renderToString } from "react-dom/server"; import { Host } from "./host.jsx";
       export const render = (props) => renderToString(<Host {...props} />);`,
      { platform: "node" },
    ),
  ]);
  const file = join(tempFolder(), "render.cjs");
  writeFileSync(file, renderer);
  const { render } = createRequire(import.meta.url)(file);

  const html = (
    props,
  ) => `<!doctype html><html lang="en" style="color-scheme: light dark; background: light-dark(#fff, #111)">
    <meta name="viewport" content="width=device-width"><title>Host</title><link rel="icon" href="data:,">
    <style>body { font-family: sans-serif } ${styles} ${props.guarded ? "" : UNGUARDED}</style><main><h1>Host</h1><div id="root">${render(props)}</div></main>
    <script>props = ${JSON.stringify(props).replaceAll("<", "\\u003c")}</script><script src="/host.js"></script>`;

  const pages = [];
  const server = createServer(async ({ url }, response) => {
    const [, index, wantsToken] = url.split("/");
    const page = pages[index];
    response.setHeader("Content-Type", `text/${page ? "html" : "javascript"}; charset=utf-8`);
    // The browser then compiles React once for all the pages.
    if (!page) response.setHeader("Cache-Control", "max-age=3600");
    response.end(!page ? script : wantsToken ? await page.newToken() : html(page.props));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    add: (props, newToken) => `${origin}/${pages.push({ props, newToken }) - 1}`,
    close: () => server.close().closeAllConnections(),
  };
}

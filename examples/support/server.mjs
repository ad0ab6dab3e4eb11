// The shop's backend. It keeps the guest key, and gives each customer's browser only a short-lived token.
//
//   HOLDPOINT_URL=… HOLDPOINT_GUEST_KEY=hpg_… node examples/support/server.mjs
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { compileFunction } from "node:vm";
import { build } from "esbuild";

const { HOLDPOINT_URL: url, HOLDPOINT_GUEST_KEY, PORT = 3000, LINK_SECONDS = 900 } = process.env;
if (!url || !HOLDPOINT_GUEST_KEY) {
  console.error("Set HOLDPOINT_URL and HOLDPOINT_GUEST_KEY.");
  process.exit(2);
}

// Your framework does this part: it compiles the JSX for the browser and for the server.
const options = {
  absWorkingDir: import.meta.dirname,
  bundle: true,
  write: false,
  jsx: "automatic",
  tsconfigRaw: {},
};
const [forBrowser, forServer] = await Promise.all([
  build({ ...options, entryPoints: ["browser.jsx"], outdir: "out", format: "esm", minify: true }),
  build({ ...options, entryPoints: ["page.jsx"], platform: "node", external: ["react", "react-dom"] }),
]);
const files = new Map(forBrowser.outputFiles.map(({ path, text }) => [`/${basename(path)}`, text]));
const page = {};
compileFunction(forServer.outputFiles[0].text, ["module", "require"])(page, createRequire(import.meta.url));

async function callHoldpoint(path, secret, body) {
  const reply = await fetch(new URL(path, url), {
    headers: { Authorization: `Bearer ${secret}` },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  const value = await reply.json();
  if (!reply.ok) throw new Error(value.detail);
  return value;
}

async function handle(request) {
  const { pathname } = new URL(request.url, "http://localhost");
  if (files.has(pathname))
    return [200, pathname.endsWith(".css") ? "text/css" : "text/javascript", files.get(pathname)];

  // A real shop takes the customer from its own sign-in, and never from the address.
  const [, guest, wantsLink] = /^\/customers\/([\w-]+)(\/link)?$/.exec(pathname) ?? [];
  if (!guest) return [404, "text/plain", "Open /customers/cust_42."];
  const name = `Customer ${guest.replace(/^cust_/, "")}`;
  const link = { guest, name, expiresIn: Number(LINK_SECONDS) };
  const { token } = await callHoldpoint("/v1/guest-links", HOLDPOINT_GUEST_KEY, link);
  if (wantsLink) return [200, "application/json", JSON.stringify({ token })];
  const cards = await callHoldpoint("/v1/cards", token);
  return [200, "text/html", page.exports.renderPage({ url, name, cards })];
}

const server = createServer(async (request, response) => {
  const [status, type, body] = await handle(request).catch((error) => [
    502,
    "text/plain",
    `Holdpoint: ${error.message}`,
  ]);
  response
    .writeHead(status, { "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "no-store" })
    .end(body);
});

server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(
    `Allow http://127.0.0.1:${server.address().port} under Settings, Workspace, then open /customers/cust_42.`,
  );
});

// Your site's backend. It keeps the admin-scope token, and gives browsers only short-lived links.
//
//   HOLDPOINT_URL=… HOLDPOINT_TOKEN=… node examples/embedding/server.mjs SESSION_ID [MEMBER_ID]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const { HOLDPOINT_URL, HOLDPOINT_TOKEN, PORT = 3000, LINK_SECONDS = 900 } = process.env;
const [sessionId, memberId] = process.argv.slice(2);
if (!HOLDPOINT_URL || !HOLDPOINT_TOKEN || !sessionId) {
  console.error("Set HOLDPOINT_URL and HOLDPOINT_TOKEN, and give a session's id.");
  process.exit(2);
}

const files = {
  "/": ["frame.html", "text/html"],
  "/frame.js": ["frame.js", "text/javascript"],
  "/custom": ["custom.html", "text/html"],
  "/custom.js": ["custom.js", "text/javascript"],
  "/site.css": ["site.css", "text/css"],
};

// A real site first checks who is signed in, and picks the member and the session from that.
function mintLink() {
  return fetch(new URL(`/v1/sessions/${sessionId}/embed-links`, HOLDPOINT_URL), {
    method: "POST",
    headers: { Authorization: `Bearer ${HOLDPOINT_TOKEN}` },
    body: JSON.stringify({ memberId, expiresIn: Number(LINK_SECONDS) }),
  });
}

async function handle(request, response) {
  if (request.method === "POST" && request.url === "/link") {
    const reply = await mintLink();
    const body = JSON.stringify({ ...(await reply.json()), sessionId });
    return response.writeHead(reply.status, { "Content-Type": "application/json" }).end(body);
  }
  const [name, type] = files[request.url] ?? [];
  if (!name) return response.writeHead(404).end();
  const content = readFileSync(`${import.meta.dirname}/public/${name}`);
  response.writeHead(200, { "Content-Type": `${type}; charset=utf-8` }).end(content);
}

const server = createServer((request, response) =>
  handle(request, response).catch((error) =>
    response.writeHead(502).end(JSON.stringify({ detail: `Holdpoint did not reply: ${error.message}` })),
  ),
);

server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(
    `Allow http://127.0.0.1:${server.address().port} under Settings, Workspace, then open / or /custom.`,
  );
});

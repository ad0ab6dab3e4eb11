// `npm run record-release` keeps this version's OpenAPI document, and a data folder that it wrote, under
// test/releases/<version>. Every later version must still serve the one and open the other.
// It also notes the commit, from which they build this version's SDK and CLI.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../bench/http.mjs";
import { startHoldpoint } from "../bench/servers.mjs";
import commits from "./commits.json" with { type: "json" };
import { PUBLIC_URL, SECRET_KEY, writeHistory } from "./history.mjs";

const { version } = JSON.parse(readFileSync(join(import.meta.dirname, "../../package.json"), "utf8"));
const folder = join(import.meta.dirname, version);
if (existsSync(folder)) {
  console.error(`${version} is recorded already, and a record never changes. Raise the version first.`);
  process.exit(1);
}

const git = (...args) => execFileSync("git", args, { encoding: "utf8" }).trim();
if (git("status", "--porcelain")) {
  console.error("Commit first: later versions build this release's SDK and CLI from its commit.");
  process.exit(1);
}

process.env.HOLDPOINT_SECRET_KEY = SECRET_KEY;
const server = await startHoldpoint("--public-url", PUBLIC_URL, "--allow-private-webhooks");
const receiver = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
await once(receiver, "listening");

const { ids, paths } = await writeHistory(server, `http://127.0.0.1:${receiver.address().port}/`);
// The outboxes and the courier finish first, so that the replies below are final.
await sleep(3000);
const replies = {};
for (const path of paths) replies[path] = await call(server.url, "GET", path, { token: server.token });
const openapi = await call(server.url, "GET", "/openapi.json");
await server.signal("SIGTERM");

for (const file of globSync(join(server.data, "storage/**/*.sqlite"))) {
  const database = new DatabaseSync(file);
  database.exec("pragma wal_checkpoint(truncate)");
  database.close();
}
mkdirSync(folder);
execFileSync("tar", [
  "--owner=0",
  "--group=0",
  "--numeric-owner",
  "-czf",
  join(folder, "data.tar.gz"),
  "-C",
  server.data,
  "storage",
  "state.json",
]);
const withoutVolatile = (key, value) => (key === "listening" ? undefined : value);
writeFileSync(join(folder, "expected.json"), `${JSON.stringify({ ids, replies }, withoutVolatile)}\n`);
writeFileSync(join(folder, "openapi.json"), `${JSON.stringify(openapi)}\n`);
const withThis = { ...commits, [version]: git("rev-parse", "HEAD") };
writeFileSync(join(import.meta.dirname, "commits.json"), `${JSON.stringify(withThis, null, 2)}\n`);
console.log(`Recorded ${version}.`);
process.exit(0);

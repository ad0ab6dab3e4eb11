import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { inParallel } from "../../bench/http.mjs";
import { choose, QUESTION, question } from "../stories.mjs";
import { secondsSince, startTrial, until } from "../trial.mjs";

const PAGES = 500;
/** These are those of `static/app/live.ts`. */
const BETWEEN_REFRESHES_MS = 300;
const AFTER_FAILURE_MS = 2000;
const LONGEST_WAIT_MS = 4000;
const TIMEOUT_MS = 10_000;
const HEARTBEAT_MS = 30_000;

/** An open inbox, which makes the requests that its script does. Chromium could not hold 500 here. */
async function openInbox(url, cookie) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/live`, { headers: { cookie, origin: url } });
  const page = { html: "", refreshes: 0, failures: 0, socket };
  let [stale, refreshing] = [false, false];

  async function load() {
    const shown = [...page.html.matchAll(/id="row-(\w+)"[^>]* data-version="(\d+)"/g)];
    const headers = {
      cookie,
      "hx-request": "true",

      "x-cards": shown.map(([, id, at]) => `${id}.${at}`).join(" "),
    };
    for (let refusals = 0; ; refusals++) {
      headers["x-refresh"] = refusals;
      const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
      const html = await response.text();
      if (response.ok) page.html = html;
      if (response.status !== 429) return response.ok;
      await sleep(Math.min(200 * 2 ** refusals, LONGEST_WAIT_MS) * (0.5 + Math.random()));
    }
  }

  async function refresh() {
    stale = true;
    if (refreshing) return;
    refreshing = true;
    while (stale && socket.readyState === WebSocket.OPEN) {
      stale = false;
      const ok = await load().catch(() => false);
      page[ok ? "refreshes" : "failures"]++;
      stale ||= !ok;
      await sleep(ok ? BETWEEN_REFRESHES_MS : AFTER_FAILURE_MS);
    }
    refreshing = false;
  }

  socket.on("message", refresh).on("error", () => {});
  await once(socket, "open");
  await load();
  // Real pages were opened at different times.
  sleep(Math.random() * HEARTBEAT_MS).then(() => {
    refresh();
    setInterval(refresh, HEARTBEAT_MS);
  });
  return page;
}

/** 500 inboxes are open while agents work, and one of them has stopped reading its socket. */
export async function pages() {
  const trial = await startTrial();
  const { server, load } = trial;
  const cookie = await server.signIn();
  const open = [];
  await inParallel(PAGES, 3, async () => open.push(await openInbox(server.url, cookie)));
  const [stalled, ...reading] = open;
  stalled.socket.pause();

  load.start([question], 200);
  const askedAt = Date.now();
  const ask = await load.ask("ask", { ...QUESTION, expiresIn: 3600 });
  await until("every page to show an ask", () => reading.every(({ html }) => html.includes(ask.id)));
  const allShownSeconds = secondsSince(askedAt);
  await load.stop();
  const failed = open.filter(({ failures }) => failures > 0).length;
  trial.check(failed === 0, `${failed} pages said that they were offline`);
  const figures = trial.checkUndelayed();
  for (const { socket } of open) socket.terminate();
  await load.decide("answer", ask, [server.token, choose("o1")]);
  const refreshes = open.reduce((sum, page) => sum + page.refreshes, 0);
  return trial.finish({ pages: PAGES, refreshes, allShownSeconds, ...figures });
}

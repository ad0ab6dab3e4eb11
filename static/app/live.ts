// The socket says only that something changed. The page then fetches itself, and takes in what differs.
import { cardsShown, lingeringPaths, updateCards } from "./cards.ts";
import { tick } from "./clock.ts";
import { updateRegions } from "./htmx.ts";
import { holdingStill, untilReleased } from "./steady.ts";

const { base } = document.body.dataset;
let { source } = document.body.dataset;
const BETWEEN_REFRESHES_MS = 300;
const LONGEST_WAIT_MS = 4000;
/** How often the page refreshes unprompted: a socket can die unnoticed, and no event says that an agent has stopped listening. */
const HEARTBEAT_MS = 30_000;

let socket: WebSocket | undefined;
let failures = 0;
let refreshing = false;
let stale = false;

function showOffline(offline: boolean): void {
  document.getElementById("offline")?.toggleAttribute("hidden", !offline);
}

function showCount(): void {
  const count = document.getElementById("count")?.dataset.count;
  if (count) navigator.setAppBadge?.(Number(count)).catch(() => {});
}

const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));

function request(path: string, more?: Record<string, string>): Promise<Response> {
  const headers = { "HX-Request": "true", "X-Cards": cardsShown(), ...more };
  return fetch(path, { headers, signal: AbortSignal.timeout(10_000) });
}

/** The server takes only a few refreshes at a time. */
async function requestInTurn(path: string): Promise<Response> {
  for (let refusals = 0; ; refusals++) {
    const response = await request(path, { "X-Refresh": String(refusals) });
    if (response.status !== 429) return response;
    await pause(Math.min(200 * 2 ** refusals, LONGEST_WAIT_MS) * (0.5 + Math.random()));
  }
}

async function read(response: Response): Promise<Document | null> {
  if (response.status === 401) location.replace(source ?? "/");
  if (response.status >= 500) throw new Error(`The server replied ${response.status}.`);
  return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
}

/** A page of asks that has emptied is served as the one before it. The address follows, or a new ask would bring it back. */
function followPaging(page: Document): void {
  const from = page.getElementById("cards")?.dataset.from;
  const url = new URL(source ?? "", location.href);
  if (!from || from === (url.searchParams.get("from") ?? "0")) return;
  url.searchParams.set("from", from);
  source = url.pathname + url.search;
  history.replaceState(null, "", source);
}

async function catchUp(path: string): Promise<void> {
  const page = await requestInTurn(path).then(read);
  if (!page) return;
  await untilReleased();
  const strays = await Promise.all(lingeringPaths(page).map((stray) => request(stray).then(read)));
  await untilReleased();
  holdingStill(() => {
    updateRegions(
      [...page.querySelectorAll("[data-live]")].filter((region) => !region.closest("#cards, .card")),
    );
    updateCards(
      page,
      strays.flatMap((stray) => stray?.querySelector<HTMLElement>(".ask-row, .card") ?? []),
    );
    tick();
  });
  followPaging(page);
  document.title = page.title;
  showCount();
}

export async function refresh(): Promise<void> {
  stale = true;
  if (!source || refreshing) return;
  refreshing = true;
  while (stale) {
    stale = false;
    const failed = await catchUp(source).then(
      () => false,
      () => true,
    );
    showOffline(failed);
    stale ||= failed && !document.hidden;
    await pause(failed ? 2000 : BETWEEN_REFRESHES_MS);
  }
  refreshing = false;
}

function connect(): void {
  // A frame has no socket: its own script follows its one session, and says when to refresh.
  if (base) return;
  socket?.close();
  const own = new WebSocket(`${location.origin.replace("http", "ws")}/live`);
  socket = own;
  own.onmessage = refresh;
  own.onopen = () => {
    failures = 0;
    refresh();
  };
  own.onclose = () => {
    if (socket !== own) return;
    // Where a proxy lets no socket through, this is what keeps the page current.
    if (failures > 0) refresh();
    setTimeout(
      () => socket === own && connect(),
      Math.min(250 * 2 ** failures++, 5000) * (1 + Math.random() / 2),
    );
  };
}

if (source) {
  connect();
  // After sleep a socket can look open and be dead, so it is replaced.
  const wake = () => document.hidden || connect();
  addEventListener("holdpoint:refresh", refresh);
  addEventListener("online", wake);
  addEventListener("pageshow", ({ persisted }) => persisted && wake());
  document.addEventListener("visibilitychange", wake);
  setInterval(() => document.hidden || refresh(), HEARTBEAT_MS);
}
showCount();

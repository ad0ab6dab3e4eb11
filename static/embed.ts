// Runs in another site's frame, or as a guest's page: fetches the page with the link's secret, then hands it to the app's script.
import { tellHost, warn } from "./embed/host.ts";
import { fetchByLink, parsePage } from "./embed/link.ts";

interface Changes {
  revision: string;
  /** These two are a session's, which a guest does not see. */
  lastSeq?: number;
  status?: string;
  waitingOn: string[];
}

const WAIT_SECONDS = 25;
const RETRY_MS = 2000;
/** A long list of cards comes from the records, which can be this far behind their session. */
const RECORDS_LAG_MS = 1000;

const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));

const refresh = () => dispatchEvent(new Event("holdpoint:refresh"));

async function follow(base: string): Promise<never> {
  for (let seen = { revision: "", step: "" }; ; ) {
    try {
      const response = await fetchByLink(`${base}/changes?seen=${seen.revision}&wait=${WAIT_SECONDS}`);
      // The member has lost access to this session. Loaded again, the page says so and shows nothing.
      if (response.status === 404) location.reload();
      if (!response.ok) throw new Error(`The server replied ${response.status}.`);
      const { revision, lastSeq, status, waitingOn }: Changes = await response.json();
      if (revision !== seen.revision) refresh();
      const step = String(lastSeq ?? revision);
      if (step !== seen.step) {
        tellHost({ type: "holdpoint:changed", status, waitingOn });
        setTimeout(refresh, RECORDS_LAG_MS);
      }
      seen = { revision, step };
    } catch {
      await pause(RETRY_MS);
    }
  }
}

async function open(): Promise<void> {
  const response = await fetchByLink(location.href).catch(() => null);
  if (!response || response.status >= 500) {
    warn("Holdpoint is out of reach. Still trying.");
    return pause(RETRY_MS).then(open);
  }
  const page = await parsePage(response);
  document.title = page.title;
  document.body = document.adoptNode(page.body);
  if (!response.ok) return;
  window.fetch = fetchByLink;
  document.head.append(...page.querySelectorAll('meta[name="htmx-config"]'));
  // A script that was parsed with the page would never run, so each is made anew.
  for (const { src } of page.querySelectorAll("script"))
    await new Promise((onload) =>
      document.head.append(Object.assign(document.createElement("script"), { src, onload })),
    );
  await follow(document.body.dataset.base ?? "");
}

if (parent === window && location.pathname.startsWith("/embed/"))
  warn("This link works only inside the site that it was made for.");
else open();

// The link's secret stays after the #, and goes to the server only as a header.
import { tellHost, warn } from "./host.ts";

const plainFetch = fetch.bind(window);

let secret = location.hash.slice(1);
let renewal: { done: Promise<void>; finish(): void } | undefined;

function fetchWith(bearer: string, url: RequestInfo | URL, request: RequestInit = {}): Promise<Response> {
  const headers = new Headers(request.headers);
  headers.set("Authorization", `Bearer ${bearer}`);
  return plainFetch(url, { ...request, headers });
}

function untilRenewed(): Promise<void> {
  if (!renewal) {
    let finish = () => {};
    renewal = { done: new Promise((resolve) => (finish = resolve)), finish };
    warn(
      `This link has expired. ${parent === window ? "Ask for a new one" : "Reload the page that it is in"}.`,
    );
    tellHost({ type: "holdpoint:expired" });
  }
  return renewal.done;
}

/** A request that meets an expired link waits for the host's next one, so that no answer is lost to it. */
export async function fetchByLink(url: RequestInfo | URL, request?: RequestInit): Promise<Response> {
  for (;;) {
    const used = secret;
    const response = await fetchWith(used, url, request);
    if (response.status !== 401) return response;
    if (used === secret) await untilRenewed();
  }
}

export const parsePage = async (response: Response): Promise<Document> =>
  new DOMParser().parseFromString(await response.text(), "text/html");

addEventListener("hashchange", async () => {
  const offered = location.hash.slice(1);
  const page = await fetchWith(offered, location.href).then(parsePage, () => null);
  // What one member typed or sent must not go out under another's name.
  const member = page?.body.dataset.member;
  if (!member || member !== document.body.dataset.member) return location.reload();
  secret = offered;
  warn();
  renewal?.finish();
  renewal = undefined;
});

// The frame's own links lead to its other pages, which need the secret too.
document.addEventListener("click", ({ target }) => {
  const link = (target as Element).closest("a");
  const { base } = document.body.dataset;
  if (base && link && !link.target && link.href.startsWith(location.origin + base)) link.hash = secret;
});

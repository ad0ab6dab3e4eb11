declare const self: ServiceWorkerGlobalScope;

const OFFLINE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Offline · Holdpoint</title>
<meta name="viewport" content="width=device-width,initial-scale=1"><meta name="color-scheme" content="light dark">
<body style="font:1rem/1.5 system-ui;margin:0;min-height:100vh;display:grid;place-content:center;text-align:center">
<main style="padding:2rem"><h1>Holdpoint is out of reach</h1><p>Your drafts are kept on this device.</p>
<a href="" style="display:inline-block;padding:.75rem;color:inherit">Try again</a></main></body></html>`;

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("activate", (event) => {
  event.waitUntil(Promise.all([self.registration.navigationPreload?.enable(), self.clients.claim()]));
});

async function pageOrOffline(event: FetchEvent): Promise<Response> {
  try {
    return (await event.preloadResponse) ?? (await fetch(event.request));
  } catch {
    return new Response(OFFLINE, { status: 503, headers: { "Content-Type": "text/html; charset=utf-8" } });
  }
}

self.addEventListener("fetch", (event) => {
  const { mode, method } = event.request;
  if (mode === "navigate" && method === "GET") event.respondWith(pageOrOffline(event));
});

export {};

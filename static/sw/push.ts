import type { PushPayload } from "../../src/contract/push.ts";
import { call } from "../device/calls.ts";

declare const self: ServiceWorkerGlobalScope;

const UNREADABLE = { title: "Holdpoint", body: "An agent may need you.", url: "/" };

/** Every push must show something: Safari ends a subscription whose pushes do not. */
function payloadOf({ data }: PushEvent): typeof UNREADABLE & Partial<PushPayload> {
  try {
    return { ...UNREADABLE, ...data?.json() };
  } catch {
    return UNREADABLE;
  }
}

self.addEventListener("push", (event) => {
  const { title, url, open, ...options } = payloadOf(event);
  const shown = self.registration.showNotification(title, { ...options, icon: "/favicon.ico", data: url });
  const badged = open === undefined ? undefined : self.navigator.setAppBadge?.(open).catch(() => {});
  event.waitUntil(Promise.all([shown, badged]));
});

/** On this origin whatever the link says, since this is where the device is signed in. */
async function openCard(link: string): Promise<unknown> {
  const url = self.origin + new URL(link, self.origin).pathname;
  const windows = await self.clients.matchAll({ type: "window" });
  return windows.find((client) => client.url === url)?.focus() ?? self.clients.openWindow(url);
}

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openCard(event.notification.data ?? "/"));
});

async function resubscribe({ oldSubscription, newSubscription }: PushSubscriptionChangeEvent): Promise<void> {
  const fresh =
    newSubscription ??
    (oldSubscription && (await self.registration.pushManager.subscribe(oldSubscription.options)));
  if (fresh) await call("POST", "/settings/push/subscribe", fresh);
}

self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(resubscribe(event)));

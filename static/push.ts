import { call } from "./device/calls.ts";
import { onTap } from "./device/tap.ts";

type State = "insecure" | "unsupported" | "blocked" | "off" | "on";

const DISMISSED = "holdpoint:push-offer-dismissed";

const manager = async () => (await navigator.serviceWorker.ready).pushManager;

async function stateNow(): Promise<State> {
  if (!isSecureContext) return "insecure";
  if (!("PushManager" in window && "Notification" in window && navigator.serviceWorker)) return "unsupported";
  if (Notification.permission === "denied") return "blocked";
  const own = await (await manager()).getSubscription();
  // The server forgets a subscription that was turned off elsewhere, or whose device was signed out.
  return own && (await call<string[]>("GET", "/settings/push/endpoints")).includes(own.endpoint)
    ? "on"
    : "off";
}

async function subscribe(): Promise<void> {
  // First, since Safari asks only while the tap is fresh.
  if ((await Notification.requestPermission()) !== "granted") return;
  const { publicKey } = await call<{ publicKey: string }>("POST", "/settings/push/key");
  const pushManager = await manager();
  // One that was made for another key cannot be reused.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({
    userVisibleOnly: true,
    applicationServerKey: publicKey,
  });
  await call("POST", "/settings/push/subscribe", subscription);
}

function attend(part: HTMLElement): void {
  const isOffer = part.dataset.push === "offer";
  if (isOffer && localStorage.getItem(DISMISSED)) return;

  async function show(): Promise<State> {
    const state = await stateNow().catch((): State => "off");
    for (const piece of part.querySelectorAll<HTMLElement>("[data-when]"))
      piece.hidden = piece.dataset.when !== state;
    part.hidden = isOffer && state !== "off";
    return state;
  }

  async function turnOn(): Promise<void> {
    await subscribe();
    // Settings lists the devices, and this one is new.
    if ((await show()) === "on" && !isOffer) location.reload();
  }

  onTap(
    part,
    "[data-subscribe]",
    turnOn,
    ({ message }) => `The browser could not reach its push service. ${message}`,
  );
  part.querySelector("[data-dismiss]")?.addEventListener("click", () => {
    part.hidden = true;
    localStorage.setItem(DISMISSED, "yes");
  });
  show();
}

for (const part of document.querySelectorAll<HTMLElement>("[data-push]")) attend(part);

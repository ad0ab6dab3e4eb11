import { Notice } from "../ui/notice.tsx";

/** Whether only this machine can open the address. */
const isLoopback = (origin: string): boolean =>
  /^(localhost|.+\.localhost|127\.[\d.]+|\[::1\])$/.test(new URL(origin).hostname);

export function TunnelRoute() {
  return (
    <>
      Put a tunnel in front of the server, such as <code>cloudflared tunnel --url http://127.0.0.1:8787</code>
      , and start it with <code>--public-url</code> set to the tunnel's address.
    </>
  );
}

/** Beside a link that is meant for another device. */
export function OnlyThisMachine({ origin }: { origin: string }) {
  if (!isLoopback(origin)) return null;
  return (
    <Notice tone="warn">
      Links lead to <code>{origin}</code>, which only this machine can open. <TunnelRoute />
    </Notice>
  );
}

export const offersPush = (origin: string): boolean => origin.startsWith("https:") || isLoopback(origin);

/** A passkey belongs to a host name, so an IP address will not do even where it counts as secure. */
export function offersPasskeys(origin: string): boolean {
  return offersPush(origin) && !/^([\d.]+|\[.*\])$/.test(new URL(origin).hostname);
}

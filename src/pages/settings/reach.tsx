import type { PropsWithChildren } from "hono/jsx";
import { Snippet } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Disclosure } from "../ui/panel.tsx";

/** Whether only this machine can open the address. */
function isLoopback(origin: string): boolean {
  return /^(localhost|.+\.localhost|127\.[\d.]+|\[::1\])$/.test(new URL(origin).hostname);
}

export const offersPush = (origin: string): boolean => origin.startsWith("https:") || isLoopback(origin);

/** A passkey belongs to a host name, so an IP address will not do even where it counts as secure. */
export function offersPasskeys(origin: string): boolean {
  return offersPush(origin) && !/^([\d.]+|\[.*\])$/.test(new URL(origin).hostname);
}

/** What the server's address rules out, and the way to one that works from anywhere. */
export function NeedsTunnel({ origin, children }: PropsWithChildren<{ origin: string }>) {
  const port = new URL(origin).port || "8787";
  return (
    <div>
      <Notice tone="warn">{children}</Notice>
      <Disclosure summary="Get an HTTPS address">
        <p class="hint">On the server, start a tunnel:</p>
        <Snippet text={`cloudflared tunnel --url http://127.0.0.1:${port}`} label="the tunnel's command" />
        <p class="hint">
          Then restart Holdpoint with <code>--public-url</code> set to the address that the tunnel prints.
        </p>
      </Disclosure>
    </div>
  );
}

/** Beside a link that is meant for another device. */
export function OnlyThisMachine({ origin }: { origin: string }) {
  if (!isLoopback(origin)) return null;
  return (
    <NeedsTunnel origin={origin}>
      Links lead to {new URL(origin).hostname}, which only this machine can open.
    </NeedsTunnel>
  );
}

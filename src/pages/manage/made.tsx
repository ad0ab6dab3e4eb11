import type { Child, PropsWithChildren } from "hono/jsx";
import { encode } from "uqr";
import { Snippet } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useFlash } from "./submission.tsx";

function QrCode({ text, label }: { text: string; label: string }) {
  const { data, size } = encode(text, { border: 4, ecc: "M" });
  const path = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={`QR code of the ${label}`}>
      <path d={path} />
    </svg>
  );
}

/** What the last form did, unless it made a secret, which `Made` shows. */
export function Done() {
  const flash = useFlash();
  if (!flash || flash.secret) return null;
  return (
    <div tabindex={-1} autofocus role="status">
      <Notice tone={flash.failed ? "warn" : "good"}>{flash.text}</Notice>
    </div>
  );
}

/** A secret that the form named `from` has just made, on the one occasion that it can be seen. */
export function Made({
  from,
  label,
  qr,
  more,
  children,
}: PropsWithChildren<{ from: string; label: string; qr?: boolean; more?: Child }>) {
  const flash = useFlash();
  if (!flash?.secret || flash.from !== from) return null;
  return (
    <div class="panel made" tabindex={-1} autofocus>
      <div class="stack">
        <div>
          <h2>{flash.text}</h2>
          <p class="hint">{children}</p>
        </div>
        <Snippet text={flash.secret} label={`the ${label}`} />
        {more}
      </div>
      {qr && <QrCode text={flash.secret} label={label} />}
    </div>
  );
}

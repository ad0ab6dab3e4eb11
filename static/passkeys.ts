import {
  browserSupportsWebAuthn,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
  startAuthentication,
  startRegistration,
} from "@simplewebauthn/browser";
import { call } from "./device/calls.ts";
import { onTap } from "./device/tap.ts";

type Done = { next: string };

async function add(): Promise<Done> {
  const optionsJSON = await call<PublicKeyCredentialCreationOptionsJSON>(
    "POST",
    "/settings/passkeys/options",
  );
  return call("POST", "/settings/passkeys/add", await startRegistration({ optionsJSON }));
}

async function signIn(): Promise<Done> {
  const optionsJSON = await call<PublicKeyCredentialRequestOptionsJSON>("POST", "/sign-in/passkey/options");
  return call("POST", "/sign-in/passkey/check", await startAuthentication({ optionsJSON }));
}

function explain({ name, message }: Error): string {
  if (name === "InvalidStateError") return "This device already has a passkey for you.";
  if (name === "NotAllowedError")
    return "No passkey was used: it was cancelled, or this device has none to offer.";
  return `The browser could not use a passkey. ${message}`;
}

const part = document.querySelector<HTMLElement>("[data-passkey]");

// The server checks passkeys against its public origin, so one made at another address would be refused.
if (part && browserSupportsWebAuthn() && part.dataset.origin === location.origin) {
  const step = part.dataset.passkey === "add" ? add : signIn;
  part.hidden = false;
  document.querySelector("[data-no-passkey]")?.remove();
  onTap(part, "button", async () => location.assign((await step()).next), explain);
}

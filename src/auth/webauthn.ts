import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/server";
import type { Assertion, NewCredential } from "../contract/passkey.ts";
import type { Named } from "../contract/values.ts";
import type { Env } from "../env.ts";
import type { PasskeyRecord } from "../records/passkeys.ts";
import { CHALLENGE_LIFETIME, newChallenge, spendChallenge } from "./challenges.ts";

export type CreationOptions = PublicKeyCredentialCreationOptionsJSON;
export type RequestOptions = PublicKeyCredentialRequestOptionsJSON;

interface Site {
  env: Env;
  origin: string;
}

/** Self-hosted, its certificate parsers load on first use. On Cloudflare, src/worker.ts has loaded them. */
const library = () => import("@simplewebauthn/server");

const SIGNING_IN = "sign-in";
const adding = (member: Named): string => `add:${member.id}`;

export const hostOf = ({ origin }: Site): string => new URL(origin).hostname;

export async function creationOptions(
  site: Site,
  member: Named,
  has: PasskeyRecord[],
): Promise<CreationOptions> {
  return (await library()).generateRegistrationOptions({
    rpName: "Holdpoint",
    rpID: hostOf(site),
    userID: new Uint8Array(Buffer.from(member.id)),
    userName: member.name,
    userDisplayName: member.name,
    challenge: newChallenge(site.env, adding(member)),
    timeout: CHALLENGE_LIFETIME,
    excludeCredentials: has.map(({ credentialId }) => ({ id: credentialId })),
    // Discoverable, so that signing in needs no name; verified, because it is the only factor.
    authenticatorSelection: { residentKey: "required", userVerification: "required" },
  });
}

export async function requestOptions(site: Site): Promise<RequestOptions> {
  return (await library()).generateAuthenticationOptions({
    rpID: hostOf(site),
    challenge: newChallenge(site.env, SIGNING_IN),
    timeout: CHALLENGE_LIFETIME,
    userVerification: "required",
  });
}

interface Expectations {
  expectedOrigin: string;
  expectedRPID: string;
  expectedChallenge(challenge: string): boolean;
}

/** The challenge is spent last, so that a reply that fails any other check writes nothing. */
async function verified<Result extends { verified: boolean }>(
  site: Site,
  purpose: string,
  verify: (expected: Expectations) => Promise<Result>,
): Promise<Result | null> {
  let challenge = "";
  const result = await verify({
    expectedOrigin: site.origin,
    expectedRPID: hostOf(site),
    expectedChallenge(given) {
      challenge = Buffer.from(given, "base64url").toString();
      return true;
    },
  }).catch(() => null);
  return result?.verified && (await spendChallenge(site.env, purpose, challenge)) ? result : null;
}

export async function verifyCreation(
  site: Site,
  member: Named,
  credential: NewCredential,
): Promise<Pick<PasskeyRecord, "credentialId" | "publicKey" | "counter"> | null> {
  const { verifyRegistrationResponse } = await library();
  const { decodeAttestationObject, isoBase64URL } = await import("@simplewebauthn/server/helpers");
  const result = await verified(site, adding(member), async (expected) => {
    // No attestation is asked for, and checking the other formats can fetch URLs that a certificate names.
    const format = decodeAttestationObject(isoBase64URL.toBuffer(credential.response.attestationObject)).get(
      "fmt",
    );
    if (format !== "none" && format !== "packed") return { verified: false as const };
    return verifyRegistrationResponse({
      ...expected,
      response: { ...credential, clientExtensionResults: {} },
    });
  });
  if (!result?.verified) return null;
  const { id, publicKey, counter } = result.registrationInfo.credential;
  return { credentialId: id, publicKey: Buffer.from(publicKey).toString("base64url"), counter };
}

/** The passkey's new counter, if it signed a fresh challenge for this site. */
export async function verifyAssertion(
  site: Site,
  { credentialId, publicKey, counter }: PasskeyRecord,
  assertion: Assertion,
): Promise<number | null> {
  const { verifyAuthenticationResponse } = await library();
  const result = await verified(site, SIGNING_IN, (expected) =>
    verifyAuthenticationResponse({
      ...expected,
      response: { ...assertion, clientExtensionResults: {} },
      credential: {
        id: credentialId,
        publicKey: new Uint8Array(Buffer.from(publicKey, "base64url")),
        counter,
      },
    }),
  );
  return result ? result.authenticationInfo.newCounter : null;
}

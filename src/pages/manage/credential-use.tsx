import type { Credential } from "../../contract/access.ts";
import { Time } from "../ui/time.tsx";

export function credentialName({ label, lastChars }: Credential, otherwise: string): string {
  return lastChars ? `${label ?? otherwise} …${lastChars}` : (label ?? otherwise);
}

export function LastUsed({ credential: { lastUsedAt, lastChars } }: { credential: Credential }) {
  // One with no last characters is from 0.1.0, which recorded no use.
  if (!lastUsedAt) return <>{lastChars ? "Never used" : "No use recorded"}</>;
  return (
    <>
      Last used <Time at={lastUsedAt} />
    </>
  );
}

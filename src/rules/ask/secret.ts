import { invalid, Problem } from "../../contract/errors.ts";
import { DAY } from "../time.ts";
import type { AskState } from "./state.ts";

const UNRELEASED_LIFE = 7 * DAY;

/** When a value that no run has taken is erased. */
export function secretErasedAt({ internal, settlement }: AskState): number | null {
  const waiting = settlement !== null && internal.secret?.sealed && internal.secret.owner === null;
  return waiting ? settlement.at + UNRELEASED_LIFE : null;
}

export function eraseSecret(ask: AskState): AskState {
  const { secret } = ask.internal;
  if (!secret?.sealed) return ask;
  return { ...ask, internal: { ...ask.internal, secret: { ...secret, sealed: null } } };
}

/** A running session of the asking agent. */
export interface Claimant {
  id: string;
  task: string | null;
}

export function release(ask: AskState, claimant: Claimant): { ask: AskState; name: string; sealed: string } {
  const { secret } = ask.internal;
  if (ask.content.kind !== "secret")
    throw invalid("id", "Only an ask of the kind `secret` has a value to release.");
  if (claimant.id !== ask.session.id && (ask.task === null || claimant.task !== ask.task)) {
    throw new Problem(
      "forbidden",
      "Only the asking session, or a later one on its task, may take this secret.",
    );
  }
  if (secret === null)
    throw invalid("id", "Nobody has provided this secret. Wait until the ask is `answered`.");
  if (secret.owner !== null && secret.owner !== claimant.id) {
    throw new Problem(
      "already_released",
      "Another run has taken this secret. Ask for it again if you need it.",
    );
  }
  if (secret.sealed === null) {
    throw new Problem(
      "already_released",
      "This secret's value has been erased. Ask for it again if you need it.",
    );
  }
  const owned = { ...ask, internal: { ...ask.internal, secret: { ...secret, owner: claimant.id } } };
  return { ask: secret.owner === null ? owned : ask, name: ask.content.name, sealed: secret.sealed };
}

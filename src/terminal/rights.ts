import { lookUp } from "../auth/identity.ts";
import type { Env } from "../env.ts";
import { type Act, actOf } from "../rules/access.ts";
import { accessOf } from "../rules/audience.ts";
import { denialOf, effects } from "../rules/authority.ts";
import { typingRefused } from "../rules/terminal.ts";
import { SECOND } from "../rules/time.ts";
import type { Peer } from "./peer.ts";

const TRUSTED_FOR = 2 * SECOND;

export interface Rights {
  act: Act;
  /** Why the peer may not type, or null if it may. */
  readOnly: string | null;
}

async function readRights(env: Env, { role, credential, via, session }: Peer): Promise<Rights | null> {
  const identity = await lookUp(env, credential.kind, credential.hash);
  const audience = { agentId: session.agentId, sessionId: session.id };
  if (!identity || accessOf(identity.actor, audience) !== (role === "host" ? "own" : "entitled")) return null;
  const caller = { ...identity, via, origin: "" };
  const denial = denialOf(caller, audience, effects.type);
  if (denial === "hidden") return null;
  return { act: actOf(caller), readOnly: denial && typingRefused(denial, caller).message };
}

/** A socket outlives the request that opened it, so its holder is looked up again as it is used. */
export class RightsCache {
  private readonly env: Env;
  private readonly known = new Map<string, { rights: Promise<Rights | null>; until: number }>();

  constructor(env: Env) {
    this.env = env;
  }

  /** Null if the peer may not be connected at all. */
  of(peer: Peer): Promise<Rights | null> {
    const known = this.known.get(peer.id);
    if (known && Date.now() < known.until) return known.rights;
    const rights = readRights(this.env, peer);
    this.known.set(peer.id, { rights, until: Date.now() + TRUSTED_FOR });
    return rights;
  }

  forget(peer: Peer): void {
    this.known.delete(peer.id);
  }
}

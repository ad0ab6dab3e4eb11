import { mintCredential } from "../auth/credentials.ts";
import { identifyMember } from "../auth/identity.ts";
import type { EmbedInput, EmbedLink } from "../contract/embed.ts";
import { Problem } from "../contract/errors.ts";
import { recordsOf } from "../records/database.ts";
import { isEntitled, requireMember } from "../rules/access.ts";
import { embedUrl } from "../rules/links.ts";
import { iso, SECOND } from "../rules/time.ts";
import { administer, type Context } from "./context.ts";
import { managedMember } from "./members.ts";
import { readSession } from "./sessions.ts";

/** A short-lived credential that acts as one member, on one session. */
export async function mintEmbedLink(
  context: Context,
  sessionId: string,
  input: EmbedInput,
): Promise<EmbedLink> {
  const caller = requireMember(context.actor, "admin");
  const member = await managedMember(context, input.memberId ?? caller.id);
  const { agent } = await readSession(context, sessionId);
  const { scope } = input;
  const holder = await identifyMember(context.env, member.id, scope);
  if (!holder || !isEntitled(holder.actor, agent.id)) {
    throw new Problem("forbidden", `${member.name} may not see ${agent.name}. Make them a responder first.`);
  }
  if (context.settings.embedOrigins.length === 0) {
    throw new Problem(
      "forbidden",
      "No site may embed Holdpoint yet. Have an admin add your origin to `embedOrigins` in the settings.",
    );
  }
  const expiresAt = Date.now() + Math.round(input.expiresIn * SECOND);
  const grant = { kind: "embed" as const, ownerId: member.id, scope, sessionId, expiresAt };
  const { secret, credential, writes } = mintCredential(recordsOf(context.env), grant);
  const data = { credentialId: credential.id, memberId: member.id, scope, expiresAt: iso(expiresAt) };
  await administer(
    context,
    { type: "session.embedded", subject: sessionId, agentId: agent.id, data },
    writes,
  );
  return {
    id: credential.id,
    url: embedUrl(context.origin, sessionId, secret),
    token: secret,
    expiresAt: data.expiresAt,
  };
}

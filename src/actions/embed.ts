import { mintCredential } from "../auth/credentials.ts";
import { identifyMember } from "../auth/identity.ts";
import type { EmbedInput, EmbedLink } from "../contract/embed.ts";
import { Problem } from "../contract/errors.ts";
import type { SessionDetail } from "../contract/session.ts";
import { recordsOf } from "../records/database.ts";
import { isEntitled, requireMember } from "../rules/access.ts";
import { embedUrl } from "../rules/links.ts";
import { revisionOf } from "../rules/session/state.ts";
import { iso, SECOND } from "../rules/time.ts";
import { parkOnSession } from "../stubs.ts";
import { administer, type Context, callerOf } from "./context.ts";
import { managedMember } from "./members.ts";
import { readSession } from "./sessions.ts";
import { longPoll } from "./waiting.ts";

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

/** The session, as soon as it differs from the revision that was `seen`, or after `wait` seconds. */
export async function watchSession(
  context: Context,
  id: string,
  seen: string | undefined,
  wait: number,
): Promise<SessionDetail> {
  const revision = seen ?? revisionOf(await readSession(context, id));
  return longPoll<SessionDetail>(context, wait, {
    park: () => parkOnSession(context.env, id, { revision, caller: callerOf(context) }),
    read: (current) => readSession(current, id),
    done: (session) => revisionOf(session) !== revision,
  });
}

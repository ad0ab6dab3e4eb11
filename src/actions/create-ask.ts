import type { Agent } from "../contract/access.ts";
import type { Ask } from "../contract/ask.ts";
import type { AskRequest } from "../contract/ask-request.ts";
import { Problem } from "../contract/errors.ts";
import { requireAgent } from "../rules/access.ts";
import type { Replayable } from "../rules/idempotency.ts";
import { askIdOf, fingerprint, sessionIdOf } from "../rules/ids.ts";
import type { Policies } from "../rules/policy/judge.ts";
import { repairAsk } from "../rules/repair/ask.ts";
import { withoutToolDetails } from "../rules/repair/tool-call.ts";
import { requireRoom } from "../storage/capacity.ts";
import { sessionOf } from "../stubs.ts";
import { attemptOf, deferred } from "./attempts.ts";
import { type Context, callerOf } from "./context.ts";
import { awaitOutcome, type WaitSeconds } from "./read-asks.ts";
import { routeFor } from "./routing.ts";

export function callingAgent(context: Context): Agent {
  requireAgent(context.actor);
  return context.agent as Agent;
}

export function policiesOf(context: Context): Policies {
  return { agent: callingAgent(context).toolPolicy, workspace: context.settings.toolPolicy };
}

async function requireWelcome({ env, settings }: Context, agent: Agent, request: AskRequest): Promise<void> {
  if (request.kind === "question" && !(settings.questionsEnabled && agent.questionsEnabled)) {
    throw new Problem(
      "forbidden",
      `Questions are turned off for this ${settings.questionsEnabled ? "agent" : "workspace"}. ` +
        "Use your own judgement, and say what you assumed. Approvals still work.",
    );
  }
  if (env.ASK_RATE && !(await env.ASK_RATE.limit({ key: agent.id })).success) {
    throw new Problem(
      "rate_limited",
      "This agent has made too many asks this minute. Wait, then send this again.",
    );
  }
}

async function storeAsk(context: Context, body: unknown, key?: string): Promise<Replayable<Ask>> {
  const agent = callingAgent(context);
  requireRoom(context.env, "new");
  const { request, warnings } = repairAsk(body);
  const attempt = attemptOf(key, withoutToolDetails(body));
  const name = request.session ?? `ask-${fingerprint(attempt.key, 20)}`;
  const id = sessionIdOf(agent.id, name);
  const admission = await requireWelcome(context, agent, request)
    .then(() => routeFor(context, agent, policiesOf(context), request))
    .then(
      (route) => ({ route, refusal: null }),
      (error: unknown) => ({ route: undefined, refusal: deferred(error) }),
    );
  const { value, replayed } = await sessionOf(context.env, id).create(
    {
      identity: { id, name, agent: { id: agent.id, name: agent.name }, solo: request.session === undefined },
      ask: {
        id: askIdOf(id, attempt.key),
        request,
        warnings,
        requestBody: attempt.body,
        via: context.via,
        route: admission.route,
        defaultExpiresIn: agent.defaultExpiresIn ?? context.settings.defaultExpiresIn,
        reviewQuestions: agent.review === "questions" || agent.review === "both",
      },
      ...(request.kind === "approval" && {
        policy: { policies: policiesOf(context), hasStanding: context.hasStanding === true },
      }),
      refusal: admission.refusal,
    },
    callerOf(context),
  );
  return { value, replayed: replayed && key !== undefined };
}

/** Stores an ask, and waits for its outcome. `body` is the ask as its author wrote it. */
export async function createAsk(
  context: Context,
  body: unknown,
  key?: string,
  wait: WaitSeconds = 0,
): Promise<Replayable<Ask>> {
  const { value: ask, replayed } = await storeAsk(context, body, key);
  // The ask is stored, so a wait that fails must not make its caller think otherwise and ask twice.
  return { value: await awaitOutcome(context, ask, wait).catch(() => ask), replayed };
}

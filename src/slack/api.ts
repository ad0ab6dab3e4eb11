import {
  type AppsConnectionsOpenResponse,
  type AuthTestResponse,
  type ChatPostMessageResponse,
  SlackAPIClient,
  SlackAPIConnectionError,
  SlackAPIError,
} from "slack-web-api-client";
import type { Env } from "../env.ts";
import { retryAfterOf } from "../rules/retries.ts";
import { SECOND } from "../rules/time.ts";
import { within } from "../storage/timing.ts";

const TIMEOUT = 15 * SECOND;

interface Responses {
  "apps.connections.open": AppsConnectionsOpenResponse;
  "auth.test": AuthTestResponse;
  "chat.postEphemeral": object;
  "chat.postMessage": ChatPostMessageResponse;
  "chat.update": object;
  "views.open": object;
}

export interface SlackFailure {
  ok: false;
  /** Slack's code for a refusal. Null if it did not get as far as one. */
  code: string | null;
  /** For people. */
  error: string;
  /** Set on a 429. */
  retryAfter?: number;
}

/** Never throws, and never retries: couriers do that durably. */
export type SlackApi = <Method extends keyof Responses>(
  method: Method,
  parameters?: object,
) => Promise<{ ok: true; result: Responses[Method] } | SlackFailure>;

const UNREACHABLE: SlackFailure = { ok: false, code: null, error: "Slack could not be reached." };

/** Slack sends these with a 200, like a refusal. */
const PASSING = /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited)$/;

function failureOf(error: unknown): SlackFailure {
  if (error instanceof SlackAPIError) {
    const code = String(error.error).slice(0, 100);
    return { ok: false, code: PASSING.test(code) ? null : code, error: `Slack answered ${code}.` };
  }
  if (!(error instanceof SlackAPIConnectionError) || error.status < 0) return UNREACHABLE;
  const failure = { ...UNREACHABLE, error: `Slack answered ${error.status}.` };
  if (error.status !== 429) return failure;
  return {
    ...failure,
    retryAfter: retryAfterOf(error.headers?.get("Retry-After") ?? null, Date.now()) ?? SECOND,
  };
}

export function slackApi(env: Env, token: string): SlackApi {
  const client = new SlackAPIClient(token, { baseUrl: env.HOLDPOINT_SLACK_API, retryHandlers: [] });
  return (method, parameters) => {
    const calling = client.call(method, parameters);
    return within(
      TIMEOUT,
      calling.then((result) => ({ ok: true as const, result: result as never }), failureOf),
      UNREACHABLE,
    );
  };
}

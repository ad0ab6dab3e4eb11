import type {
  AppsConnectionsOpenResponse,
  AuthTestResponse,
  ChatPostMessageResponse,
} from "slack-web-api-client";
import { fetchWithin } from "../delivery/post.ts";
import type { Env } from "../env.ts";
import { retryAfterOf } from "../rules/retries.ts";
import { SECOND } from "../rules/time.ts";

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

const failure = (error: string): SlackFailure => ({ ok: false, code: null, error });

/** Slack sends these with a 200, like a refusal. */
const PASSING = /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited)$/;

async function replyOf(response: Response): Promise<{ ok: true; result: never } | SlackFailure> {
  const { status, headers } = response;
  if (status !== 200) {
    await response.body?.cancel();
    const retryAfter = retryAfterOf(headers.get("Retry-After"), Date.now()) ?? SECOND;
    return { ...failure(`Slack answered ${status}.`), ...(status === 429 && { retryAfter }) };
  }
  const body = await response.json<{ error?: unknown }>();
  if (!body.error) return { ok: true, result: body as never };
  const code = String(body.error).slice(0, 100);
  return { ...failure(`Slack answered ${code}.`), code: PASSING.test(code) ? null : code };
}

const formOf = (parameters: object) =>
  new URLSearchParams(
    Object.entries(parameters)
      .filter(([, value]) => value != null)
      .map(([name, value]) => [name, typeof value === "object" ? JSON.stringify(value) : String(value)]),
  );

/** Slack's client library cannot abort a call, so each one that hung would keep its connection for good. */
export function slackApi(env: Env, token: string): SlackApi {
  const root = (env.HOLDPOINT_SLACK_API || "https://slack.com/api").replace(/\/+$/, "");
  return async (method, parameters = {}) => {
    const init = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: formOf(parameters) };
    const reply = await fetchWithin(TIMEOUT, `${root}/${method}`, init, replyOf);
    if (reply === "timeout") return failure(`Slack did not answer within ${TIMEOUT / SECOND} seconds.`);
    return reply === "unreachable" ? failure("Slack could not be reached.") : reply;
  };
}

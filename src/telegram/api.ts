import type { ApiError, ApiMethods, ApiResponse, Opts } from "@grammyjs/types";
import { fetchWithin } from "../delivery/post.ts";
import type { Env } from "../env.ts";
import { SECOND } from "../rules/time.ts";

type Methods = ApiMethods<never>;

/** Never throws. No reply at all is an error with the code 0. */
export type BotApi = <Method extends keyof Methods>(
  method: Method,
  parameters: Opts<never>[Method],
  options?: { timeout?: number; signal?: AbortSignal },
) => Promise<ApiResponse<ReturnType<Methods[Method]>>>;

const failure = (error_code: number, description: string): ApiError => ({
  ok: false,
  error_code,
  description,
});

export function botApi(env: Env, token: string): BotApi {
  const root = (env.HOLDPOINT_TELEGRAM_API || "https://api.telegram.org").replace(/\/+$/, "");
  return async (method, parameters, { timeout = 15 * SECOND, signal } = {}) => {
    const init = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(parameters),
      signal,
    };
    const reply = await fetchWithin(timeout, `${root}/bot${token}/${method}`, init, async (response) => {
      const body = (await response.json().catch(() => null)) as ApiResponse<never> | null;
      if (body?.ok) return body;
      const description = String(body?.description ?? `HTTP ${response.status}`).replaceAll(token, "***");
      return { ...body, ...failure(body?.error_code ?? response.status, description.slice(0, 200)) };
    });
    if (reply === "timeout") return failure(0, `Telegram did not answer within ${timeout / SECOND} seconds.`);
    return reply === "unreachable" ? failure(0, "Telegram could not be reached.") : reply;
  };
}

/** Telegram understood the call and said no, so repeating it will not help. */
export function isRefusal({ error_code }: ApiError): boolean {
  return error_code >= 400 && error_code < 500 && error_code !== 429;
}

export function retryAfterOf({ parameters }: ApiError): number {
  return (parameters?.retry_after ?? 1) * SECOND;
}

export function explain({ error_code, description }: ApiError): string {
  if (error_code === 0) return description;
  return `Telegram answered ${error_code}: ${description}`;
}

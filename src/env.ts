import type { RemoteObject } from "./storage/remote.ts";

export interface Env {
  DB: D1Database;
  SESSIONS: DurableObjectNamespace;
  TASKS: DurableObjectNamespace;
  WORKSPACE: DurableObjectNamespace;
  INBOX: DurableObjectNamespace;
  COURIERS: DurableObjectNamespace;
  TELEGRAM: DurableObjectNamespace;
  SLACK: DurableObjectNamespace;
  TERMINALS: DurableObjectNamespace;
  /** Not a binding: the object that this code runs inside, which must not be called through its stub. */
  runningIn?: { name: string; object: RemoteObject };
  /** Absent when the limit on new asks is lifted. */
  ASK_RATE?: RateLimit;
  /** The self-hosted launcher, which answers 507 while its disk is full. */
  DISK?: Fetcher;
  HOLDPOINT_SETUP_TOKEN?: string;
  HOLDPOINT_SECRET_KEY?: string;
  HOLDPOINT_PUBLIC_URL?: string;
  HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS?: string;
  HOLDPOINT_TELEGRAM_API?: string;
  HOLDPOINT_SLACK_API?: string;
  /** When this self-hosted server started, in epoch milliseconds. Absent on Cloudflare. */
  HOLDPOINT_STARTED_AT?: string;
  /** How many files this self-hosted server may open. It sheds load before it gets there. */
  HOLDPOINT_FILE_LIMIT?: string;
  /** When the data was last restored from a backup, in epoch milliseconds. */
  HOLDPOINT_RESTORED_AT?: string;
}

export const isSelfHosted = (env: Env): boolean => Boolean(env.HOLDPOINT_STARTED_AT);

/** The origin for links: the configured one, or else the one by which the reader reached the server. */
export function publicOrigin(env: Env, reachedAt: string): string {
  return new URL(env.HOLDPOINT_PUBLIC_URL || reachedAt).origin;
}

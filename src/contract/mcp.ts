import type { HeardInput } from "./news.ts";

/** Clients give up on a call after about a minute. */
export const MCP_WAIT_SECONDS = 45;

/** What a client may say beside a call. Values are percent-encoded. */
export const mcpHeaders = {
  session: "Holdpoint-Session",
  task: "Holdpoint-Task",
  /** A session that the user did not choose. An ask that does not fit it gets one of its own. */
  defaultSession: "Holdpoint-Default-Session",
  title: "Holdpoint-Session-Title",
  /** Present if the client sends the receipts itself, once the model has the result. */
  receipts: "Holdpoint-Receipts",
} as const;

/** The status of an approval that is the caller's once it calls `wait` with the result's `id` and `claim`. */
export const UNCLAIMED = "unclaimed";

/** Where in a result's `_meta` such a client finds them. */
export const RECEIPTS_META = "holdpoint/receipts";

export interface DueReceipts {
  ask?: { id: string; digest: string };
  heard?: HeardInput;
}

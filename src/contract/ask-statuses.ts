/** Apart from its schema, so that the CLI can name them without loading Zod. */
export const ASK_STATUSES = [
  "pending",
  "answered",
  "skipped",
  "approved",
  "rejected",
  "acknowledged",
  "expired",
  "cancelled",
] as const;

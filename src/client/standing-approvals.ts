import type { StandingApproval, StandingApprovalQuery } from "../contract/standing-approval.ts";
import type { Page } from "../contract/values.ts";
import type { CallOptions } from "./options.ts";
import type { Transport } from "./transport.ts";

/** For a member. One is made by `asks.answer` with `remember`. */
export class StandingApprovals {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Those in force, newest first. */
  list(
    query: Partial<StandingApprovalQuery> = {},
    { signal }: CallOptions = {},
  ): Promise<Page<StandingApproval>> {
    return this.#transport.send("GET", "/v1/standing-approvals", { query, signal });
  }

  revoke(id: string, { signal }: CallOptions = {}): Promise<StandingApproval> {
    return this.#transport.send("DELETE", `/v1/standing-approvals/${encodeURIComponent(id)}`, { signal });
  }
}

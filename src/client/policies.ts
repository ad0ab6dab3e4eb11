import type { Policy, PolicyChange, PolicyPreview, Trial } from "../contract/policy-editing.ts";
import type { ToolPolicy } from "../contract/tool-policy.ts";
import type { StatisticsQuery, ToolStatistics } from "../contract/tool-statistics.ts";
import type { CallOptions } from "./options.ts";
import { snapshot } from "./snapshot.ts";
import type { Call } from "./tools.ts";
import type { Transport } from "./transport.ts";

const pathOf = (id: string) => `/v1/policies/${encodeURIComponent(id)}`;

/** Tool policies. An `id` is an agent's, or "workspace". */
export class Policies {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  get(id: string, { signal }: CallOptions = {}): Promise<Policy> {
    return this.#transport.send("GET", pathOf(id), { signal });
  }

  /** What a change would have made of the last week's approvals. It saves nothing. */
  preview(id: string, change: PolicyChange, { signal }: CallOptions = {}): Promise<PolicyPreview> {
    return this.#transport.send("POST", `${pathOf(id)}/preview`, { body: change, signal });
  }

  /** With the `version` that was read or previewed, it fails with `policy_changed` rather than undo another's change. */
  change(id: string, change: PolicyChange, { signal }: CallOptions = {}): Promise<Policy> {
    return this.#transport.send("PATCH", pathOf(id), { body: change, signal });
  }

  /** The rule that decides each piece of a call, among the saved rules or the given ones. */
  try(id: string, call: Call, { rules, signal }: CallOptions & { rules?: ToolPolicy } = {}): Promise<Trial> {
    const body = { name: call.name, arguments: snapshot(call.arguments), rules };
    return this.#transport.send("POST", `${pathOf(id)}/try`, { body, signal });
  }

  statistics(query: Partial<StatisticsQuery> = {}, { signal }: CallOptions = {}): Promise<ToolStatistics> {
    return this.#transport.send("GET", "/v1/tools/statistics", { query, signal });
  }
}

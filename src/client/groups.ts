import type { Group, GroupChange, GroupUses } from "../contract/route.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { CallOptions } from "./options.ts";
import { path, type Transport } from "./transport.ts";

/** The groups that routes name. For admins. */
export class Groups {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  create(body: GroupChange & { name: string }, options: CallOptions = {}): Promise<Group> {
    return this.#transport.send("POST", "/v1/groups", { ...options, body, once: true });
  }

  list(query: Partial<PageQuery> = {}, options: CallOptions = {}): Promise<Page<Group>> {
    return this.#transport.send("GET", "/v1/groups", { ...options, query });
  }

  /** What names it, and so would lose it if it were renamed or deleted. */
  uses(id: string, options: CallOptions = {}): Promise<GroupUses> {
    return this.#transport.send("GET", path`/v1/groups/${id}/uses`, options);
  }

  update(id: string, body: GroupChange, options: CallOptions = {}): Promise<Group> {
    return this.#transport.send("PATCH", path`/v1/groups/${id}`, { ...options, body });
  }

  delete(id: string, options: CallOptions = {}): Promise<Group> {
    return this.#transport.send("DELETE", path`/v1/groups/${id}`, options);
  }
}

import type { Credential } from "../contract/access.ts";
import type { GuestLink, GuestLinkInput } from "../contract/guest.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { CallOptions } from "./options.ts";
import { path, type Transport } from "./transport.ts";

/** Links for the customers of a product, and the keys that make them. */
export class Guests {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** For a client whose `key` is a guest key. Give the link only to that guest. */
  link(body: Partial<GuestLinkInput> & { guest: string }, options: CallOptions = {}): Promise<GuestLink> {
    return this.#transport.send("POST", "/v1/guest-links", { ...options, body });
  }

  createKey(
    agentId: string,
    body: { label?: string } = {},
    options: CallOptions = {},
  ): Promise<{ credential: Credential; key: string }> {
    return this.#transport.send("POST", path`/v1/agents/${agentId}/guest-keys`, {
      ...options,
      body,
      once: true,
    });
  }

  listKeys(
    agentId: string,
    query: Partial<PageQuery> = {},
    options: CallOptions = {},
  ): Promise<Page<Credential>> {
    return this.#transport.send("GET", path`/v1/agents/${agentId}/guest-keys`, { ...options, query });
  }

  /** Every link that the key made stops with it. */
  revokeKey(agentId: string, keyId: string, options: CallOptions = {}): Promise<Credential> {
    return this.#transport.send("DELETE", path`/v1/agents/${agentId}/guest-keys/${keyId}`, options);
  }
}

import type {
  EmailServer,
  EmailServerInput,
  OwnEmail,
  Preferences,
  PreferencesChange,
} from "../contract/notifications.ts";
import type { CallOptions } from "./options.ts";
import type { Transport } from "./transport.ts";

/** How a member is told of asks. */
export class Notifications {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  get(options: CallOptions = {}): Promise<Preferences> {
    return this.#transport.send("GET", "/v1/me/notifications", options);
  }

  update(body: PreferencesChange, options: CallOptions = {}): Promise<Preferences> {
    return this.#transport.send("PATCH", "/v1/me/notifications", { ...options, body });
  }

  /** Mails the address a link that confirms it. With null, mail stops. */
  setEmail(address: string | null, options: CallOptions = {}): Promise<OwnEmail> {
    return address === null
      ? this.#transport.send("DELETE", "/v1/me/email", options)
      : this.#transport.send("PUT", "/v1/me/email", { ...options, body: { address } });
  }

  /** For admins. With null, the workspace's mail server is disconnected. */
  setMailServer(body: EmailServerInput | null, options: CallOptions = {}): Promise<EmailServer> {
    return body === null
      ? this.#transport.send("DELETE", "/v1/email", options)
      : this.#transport.send("PUT", "/v1/email", { ...options, body });
  }
}

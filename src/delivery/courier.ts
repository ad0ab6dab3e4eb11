import type { Env } from "../env.ts";
import type { Notice } from "../rules/notice.ts";
import { type Remote, RemoteObject, remote } from "../storage/remote.ts";

export class CourierObject extends RemoteObject {
  /** Takes notices for one destination. A notice may be handed over more than once. */
  enqueue(destinationId: string, _notices: Notice[]): void {
    throw new Error(`No channel serves ${destinationId}.`);
  }
}

export function courierOf(env: Env, destinationId: string): Remote<CourierObject> {
  return remote<CourierObject>(env.COURIERS, destinationId);
}

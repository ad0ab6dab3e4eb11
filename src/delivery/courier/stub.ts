import type { Env } from "../../env.ts";
import { describeError, log } from "../../storage/log.ts";
import { type Remote, remote } from "../../storage/remote.ts";
import type { Courier } from "./object.ts";

export function courierOf(env: Env, destinationId: string): Remote<Courier> {
  return remote<Courier>(env.COURIERS, destinationId);
}

/** Has couriers drop their messages now. One that misses this finds out before it next sends, or within a day. */
export async function dismissCouriers(env: Env, destinations: { id: string }[]): Promise<void> {
  try {
    await Promise.all(destinations.map(({ id }) => courierOf(env, id).review(id)));
  } catch (error) {
    log("warn", "courier.unreachable", { error: describeError(error) });
  }
}

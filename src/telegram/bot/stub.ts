import type { Env } from "../../env.ts";
import { type Remote, remote } from "../../storage/remote.ts";
import type { TelegramObject } from "./object.ts";

export function botOf(env: Env): Remote<TelegramObject> {
  return remote<TelegramObject>(env.TELEGRAM, "bot");
}

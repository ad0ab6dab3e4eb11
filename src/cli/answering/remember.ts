import { type Command, Option } from "commander";
import type { Decision, Offer, Remember } from "../../client/index.ts";
import { UsageError } from "../exit.ts";
import { duration } from "../flags.ts";

export interface RememberFlags {
  remember?: Offer["id"];
  for?: Remember["for"];
}

export function withRemember(command: Command): Command {
  const offers: Offer["id"][] = ["exact", "command", "folder", "tool"];
  return command
    .addOption(
      new Option(
        "--remember <offer>",
        "approve, and stop asking about its like; `show` lists the offers",
      ).choices(offers),
    )
    .option("--for <time>", "with --remember: session (the default), a time such as 8h, or always", (text) =>
      text === "session" || text === "always" ? text : duration(text),
    );
}

export function approval({ remember: offer, for: time }: RememberFlags): Decision {
  if (!offer && time !== undefined) throw new UsageError("--for goes with --remember.");
  return { action: "approve", ...(offer && { remember: { offer, for: time ?? "session" } }) };
}

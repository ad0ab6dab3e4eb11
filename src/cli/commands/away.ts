import { Argument, type Command } from "commander";
import { examples, type JsonFlag } from "../flags.ts";
import { isAway, setAway } from "../hook/away.ts";
import { print, printJson } from "../terminal.ts";

export function registerAway(program: Command): void {
  program
    .command("away")
    .description("send your coding agents' prompts to Holdpoint (on), or leave them to the terminal (off)")
    .addArgument(new Argument("[state]", "leave it out to see which it is").choices(["on", "off"]))
    .option("--json", "print JSON")
    .addHelpText("after", examples("holdpoint away on", "holdpoint away off"))
    .action((state: "on" | "off" | undefined, { json }: JsonFlag) => {
      if (state) setAway(state === "on");
      const away = isAway();
      if (json) return printJson({ away });
      return print(
        away
          ? "Away is on. Questions and permission prompts go to Holdpoint."
          : "Away is off. Questions and permission prompts stay in the terminal.",
      );
    });
}

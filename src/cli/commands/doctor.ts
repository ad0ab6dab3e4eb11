import type { Command } from "commander";
import { examples, type JsonFlag } from "../flags.ts";

export function registerDoctor(program: Command): void {
  program
    .command("doctor")
    .description("say what is connected in this folder, what is wrong, and how to mend it")
    .option("--json", "print JSON")
    .addHelpText("after", examples("holdpoint doctor", "holdpoint doctor --json"))
    .action(async (flags: JsonFlag) => {
      const { doctor } = await import("../doctor/doctor.ts");
      await doctor(flags);
    });
}

import { type Command, Option } from "commander";
import { examples, wholeNumberUpTo } from "../flags.ts";
import { dataOption, parseOrigin, type ServeFlags } from "../server/flags.ts";

const EXAMPLES = examples(
  "holdpoint serve",
  "holdpoint serve --host 0.0.0.0                       reach it from a phone on your network",
  "holdpoint serve --public-url https://hp.example.com  behind a tunnel or a proxy",
);

export function registerServe(program: Command): void {
  program
    .command("serve")
    .description("run the server on this machine")
    .option("--port <port>", "the port to listen on; 0 takes a free one", wholeNumberUpTo(65_535), 8787)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .addOption(dataOption())
    .addOption(
      new Option("--public-url <url>", "the address that people reach it at, used in links")
        .env("HOLDPOINT_PUBLIC_URL")
        .argParser(parseOrigin),
    )
    .option("--allow-private-webhooks", "let webhooks call private addresses and plain HTTP")
    .option("--ask-rate <n>", "new asks a minute per agent; 0 lifts it (default: 600)", wholeNumberUpTo(1e9))
    .option("--json", "print one line of JSON once it is ready")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: ServeFlags) => {
      const { serve } = await import("../server/serve.ts");
      await serve(flags);
    });
}

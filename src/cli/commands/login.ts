import { hostname } from "node:os";
import { type Command, Option } from "commander";
import { Holdpoint, type Member } from "../../client/index.ts";
import { fromEnvironment } from "../../client/options.ts";
import { configPath, isSameServer, saveConfig } from "../config.ts";
import { settings } from "../connection.ts";
import { UsageError } from "../exit.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { print, printJson, progress } from "../terminal.ts";

const EXAMPLES = examples(
  "holdpoint login https://hp.example.com/sign-in/CODE",
  "holdpoint login LINK --scope approve     also decide approvals and provide secrets",
);

export function registerLogin(program: Command): void {
  program
    .command("login")
    .description("sign in with a one-time link")
    .argument("<link>", "the sign-in link, or its code if HOLDPOINT_URL is set")
    .addOption(
      new Option("--scope <scope>", "what the token may do; an agent with a shell here could use it too")
        .choices(["read", "answer", "approve", "admin"])
        .default("answer"),
    )
    .addOption(jsonOption())
    .addHelpText("after", EXAMPLES)
    .action(login);
}

async function login(given: string, { scope, json }: JsonFlag & { scope: string }): Promise<void> {
  // Read first: a broken config file must stop this before the link is spent.
  const configured = settings().url;
  // The server finds the code in whatever a mail or a chat has put around it.
  const code = given.trim();
  const address = /https?:\/\/[^\s/]+/i.exec(code)?.[0];
  const url = (address && URL.parse(address)?.origin) || configured;
  if (!url || !code) throw new UsageError("Give the whole sign-in link, from http to its end.");
  const body = { code, scope, label: `CLI on ${hostname()}`.slice(0, 80) };
  const signedIn = await new Holdpoint({ url, key: "" }).request<{ member: Member; token: string }>(
    "POST",
    "/v1/sign-in",
    { body },
  );
  saveConfig({ url, token: signedIn.token });
  if (!isSameServer(fromEnvironment("HOLDPOINT_URL") ?? url, url)) {
    progress(
      `holdpoint: HOLDPOINT_URL names another address. Set it to ${url}, or unset it, to use this sign-in.`,
    );
  }
  if (fromEnvironment("HOLDPOINT_TOKEN"))
    progress("holdpoint: HOLDPOINT_TOKEN is set, and wins over this sign-in.");
  const said = `Signed in to ${url} as ${signedIn.member.name}, with the scope ${scope}. Saved in ${configPath()}`;
  await (json ? printJson(signedIn) : print(said));
}

// Deploys to the Cloudflare account of `wrangler login`. It is safe to repeat, and is also the upgrade.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { program } from "commander";
import { parse } from "smol-toml";
import { parseOrigin } from "../src/cli/server/flags.ts";

const WRANGLER = join(import.meta.dirname, "../node_modules/wrangler/bin/wrangler.js");

const flags = program
  .name("npm run deploy --")
  .option("--dry-run", "build and check the upload, without an account and without changing anything")
  .option("--new-setup-token", "replace the setup token and print a new setup link, to recover access")
  .option("--public-url <url>", "the address for links and for Telegram; later deploys keep it", parseOrigin)
  .parse()
  .opts();

const config = parse(readFileSync("wrangler.toml", "utf8"));
const database = config.d1_databases[0].database_name;
const domain = config.routes?.find((route) => route.custom_domain)?.pattern;
const scratch = mkdtempSync(join(tmpdir(), "holdpoint-deploy-"));
const outputFile = join(scratch, "output.jsonl");

/** Runs Wrangler in the terminal, where it may ask questions. */
function wrangler(...args) {
  const env = { ...process.env, WRANGLER_OUTPUT_FILE_PATH: outputFile };
  const { status } = spawnSync(process.execPath, [WRANGLER, ...args], { stdio: "inherit", env });
  if (status !== 0)
    throw new Error(`\`wrangler ${args[0]}\` failed. Mend the cause above, and deploy again.`);
}

/** The names in a list that Wrangler prints. Only a failure that matches `meansNone` is an empty list. */
function names(args, meansNone) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [WRANGLER, ...args], { encoding: "utf8" });
  if (status === 0) return JSON.parse(stdout.slice(stdout.search(/^\[/m))).map((each) => each.name);
  if (meansNone?.test(stripVTControlCharacters(stderr))) return [];
  throw new Error(`${stderr}Nothing was changed. If you are not signed in, run \`npm run wrangler login\`.`);
}

/** Replacing the secret key would make everything that it encrypted unreadable. */
function secretsToSet(existing) {
  const random = () => randomBytes(32).toString("base64url");
  const secrets = {};
  if (!existing.includes("HOLDPOINT_SECRET_KEY")) {
    secrets.HOLDPOINT_SECRET_KEY = process.env.HOLDPOINT_SECRET_KEY || random();
  }
  if (!existing.includes("HOLDPOINT_SETUP_TOKEN") || flags.newSetupToken) {
    secrets.HOLDPOINT_SETUP_TOKEN = random();
  }
  // It is no secret, but a secret outlasts a deploy that does not name it, and a variable does not.
  const isSet = existing.includes("HOLDPOINT_PUBLIC_URL") || config.vars?.HOLDPOINT_PUBLIC_URL;
  const publicUrl = flags.publicUrl ?? (domain && !isSet && `https://${domain}`);
  if (publicUrl) secrets.HOLDPOINT_PUBLIC_URL = publicUrl;
  return secrets;
}

/** The secrets go up with the code, so the Worker never runs without them. */
function upload(secrets, ...args) {
  const file = join(scratch, "secrets.json");
  writeFileSync(file, JSON.stringify(secrets), { mode: 0o600 });
  wrangler("deploy", "--secrets-file", file, ...args);
}

function deployedUrl() {
  const entries = readFileSync(outputFile, "utf8").trim().split("\n").map(JSON.parse);
  const targets = entries.findLast((entry) => entry.type === "deploy")?.targets ?? [];
  if (domain) return `https://${domain}`;
  return targets.find((target) => target.startsWith("https://")) ?? "https://YOUR-DOMAIN";
}

function deploy() {
  const databases = names(["d1", "list", "--json"]);
  const secrets = secretsToSet(names(["secret", "list"], /Worker "[^"]+" not found/));
  if (!databases.includes(database)) wrangler("d1", "create", database, "--update-config=false");
  wrangler("d1", "migrations", "apply", database, "--remote", "--force");
  upload(secrets);

  const url = secrets.HOLDPOINT_PUBLIC_URL ?? deployedUrl();
  console.log(`\nHoldpoint is deployed at ${url}`);
  console.log(
    secrets.HOLDPOINT_SETUP_TOKEN
      ? `Open this link to sign in as the owner. Keep it private: it also recovers the owner's access.\n\n  ${url}/setup#${secrets.HOLDPOINT_SETUP_TOKEN}`
      : "Its secret key and setup token are unchanged. For a new setup link, run `npm run deploy -- --new-setup-token`.",
  );
}

function rehearse() {
  upload(secretsToSet([]), "--dry-run");
  console.log(`
Nothing was changed. Without --dry-run, this would:
  1. create the D1 database "${database}", unless it exists
  2. apply the migrations that it lacks
  3. upload the Worker, with HOLDPOINT_SECRET_KEY and HOLDPOINT_SETUP_TOKEN unless they are set
  4. print the setup link`);
}

try {
  // npm keeps the flag for itself in `npm run deploy --dry-run`, which must not deploy.
  if (flags.dryRun || process.env.npm_config_dry_run === "true") rehearse();
  else deploy();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

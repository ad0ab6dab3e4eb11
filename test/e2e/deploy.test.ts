import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, expect, it } from "vitest";
import { startProcess, tempFolder } from "../support/cli.ts";
import { startCloudflareApi } from "../support/cloudflare-api.ts";

const { account, env, close } = await startCloudflareApi();
afterAll(close);

// A copy whose build does nothing, since other tests are running what is in dist/.
const project = tempFolder();
for (const path of ["wrangler.toml", "migrations", "dist/worker"]) {
  cpSync(path, join(project, path), { recursive: true });
}
writeFileSync(join(project, "package.json"), JSON.stringify({ scripts: { build: "true" } }));

const deploy = (...flags) =>
  startProcess(process.execPath, [resolve("scripts/deploy.mjs"), ...flags], { cwd: project, env }).exited;

it("a first deploy creates and migrates the database, uploads the bundle and prints the setup link", async () => {
  const { code, stdout, stderr } = await deploy();

  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain(
    `https://holdpoint.example.workers.dev/setup#${account.secrets.HOLDPOINT_SETUP_TOKEN}`,
  );
  expect(account.secrets.HOLDPOINT_SECRET_KEY).toHaveLength(43);
  expect(stdout + stderr).not.toContain(account.secrets.HOLDPOINT_SECRET_KEY);
  const applied = account.database.prepare("SELECT name FROM d1_migrations").all();
  expect(applied.map(({ name }) => name)).toEqual(
    readdirSync("migrations").filter((name) => name.endsWith(".sql")),
  );
  expect(account.worker.code === readFileSync("dist/worker/index.js", "utf8")).toBe(true);
  expect(account.worker.metadata.bindings).toContainEqual(
    expect.objectContaining({ type: "d1", database_id: expect.any(String) }),
  );
});

it("a later deploy keeps the secret key, even when it replaces the setup token", async () => {
  const before = { ...account.secrets };

  const { code, stdout, stderr } = await deploy("--new-setup-token");

  expect(code, stdout + stderr).toBe(0);
  expect(account.secrets.HOLDPOINT_SECRET_KEY).toBe(before.HOLDPOINT_SECRET_KEY);
  expect(account.secrets.HOLDPOINT_SETUP_TOKEN).not.toBe(before.HOLDPOINT_SETUP_TOKEN);
  expect(stdout).toContain(`/setup#${account.secrets.HOLDPOINT_SETUP_TOKEN}`);
});

it("turns on no log that holds a request's URL", () => {
  expect(account.worker.metadata.observability).toMatchObject({
    logs: { enabled: true, invocation_logs: false },
    traces: { enabled: false },
  });
});

async function publicUrlAfter(...flags) {
  const { code, stdout, stderr } = await deploy(...flags);
  expect(code, stdout + stderr).toBe(0);
  return account.secrets.HOLDPOINT_PUBLIC_URL;
}

it("takes a custom domain as the public URL", async () => {
  const file = join(project, "wrangler.toml");
  const route = 'routes = [{ pattern = "own.example.com", custom_domain = true }]';
  writeFileSync(file, `${route}\n${readFileSync(file, "utf8")}`);
  expect(await publicUrlAfter()).toBe("https://own.example.com");
});

it("takes --public-url over that, and a later deploy keeps it", async () => {
  expect(await publicUrlAfter("--public-url", "https://ask.example.com/")).toBe("https://ask.example.com");
  expect(await publicUrlAfter()).toBe("https://ask.example.com");
  expect(await deploy("--public-url", "ask.example.com/inbox")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Give an address with no path"),
  });
});

it("a failure to list the secrets stops the deploy, rather than passing for having none", async () => {
  const before = { ...account.secrets };
  account.secretListFails = true;

  const { code, stderr } = await deploy();

  expect(code).toBe(1);
  expect(stderr).toContain("Nothing was changed");
  expect(account.secrets).toEqual(before);
});

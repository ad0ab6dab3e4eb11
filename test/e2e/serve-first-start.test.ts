import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runCli, startCli, startProcess, tempFolder } from "../support/cli.ts";

const QR_CODE = /[█▀▄]{8}/;
const data = join(tempFolder(), "my data");
let server = null;
let url = "";

async function serve(...flags) {
  server?.child.kill("SIGTERM");
  await server?.exited;
  server = startCli(["serve", "--port", "0", "--data", data, ...flags]);
  [, url] = await server.waitFor(/running at (http:[^\s,]+)/);
  return server.stdout;
}

async function call(token, path, body) {
  const init = body && { method: "POST", body: JSON.stringify(body) };
  return (
    await fetch(url + path, { ...init, headers: token ? { authorization: `Bearer ${token}` } : {} })
  ).json();
}

const signIn = (link) => call(null, "/v1/sign-in", { code: link.split("/").at(-1), scope: "admin" });
const keyIn = (banner) => banner.match(/HOLDPOINT_KEY=(\S+)/)[1];

it("prints a sign-in link, and a curl command that waits for the answer", async () => {
  const banner = await serve();
  const [command] = banner.match(/curl .*/);
  const curl = startProcess("sh", ["-c", command]);
  const [link] = banner.match(/^ +http\S+$/m);
  const { member, token } = await signIn(link);
  expect(member.role).toBe("owner");

  await expect.poll(async () => (await call(token, "/v1/asks")).items).toHaveLength(1);
  const [ask] = (await call(token, "/v1/asks")).items;
  await call(token, `/v1/asks/${ask.id}/answer`, { action: "answer", answers: { q1: { selected: ["o2"] } } });

  expect(JSON.parse((await curl.exited).stdout).outcome.answers.q1.labels).toEqual(["SQLite"]);
  const repeated = await startProcess("sh", ["-c", command]).exited;
  expect(JSON.parse(repeated.stdout).id).toBe(ask.id);
  expect(banner).not.toMatch(QR_CODE);
  // The admin token that `serve` used is gone: the one left is this test's.
  expect((await call(token, "/v1/me/credentials")).items).toHaveLength(1);
});

it("keeps its folder and its generated secrets from other users", () => {
  const mode = (name) => statSync(join(data, name)).mode & 0o777;
  expect([mode("."), mode("setup-token"), mode("secret-key")]).toEqual([0o700, 0o600, 0o600]);
  expect(readdirSync(data, { recursive: true }).filter((name) => mode(name) & 0o077)).toEqual([]);
});

it("on a later start keeps the key, and says how to get a fresh link", async () => {
  const key = keyIn(server.stdout);
  const secretKey = readFileSync(join(data, "secret-key"), "utf8");

  const banner = await serve();

  expect(banner).not.toContain("hpa_");
  expect(banner).toContain(`holdpoint sign-in-link --data '${data}'`);
  expect((await call(key, "/v1/me")).agent.name).toBe("my-agent");
  expect(readFileSync(join(data, "secret-key"), "utf8")).toBe(secretKey);
  const { stdout } = await runCli(["sign-in-link", "--data", data]);
  expect((await signIn(stdout.trim())).member.role).toBe("owner");
});

it("finishes a first start that crashed before its welcome, and shows a QR code for a public address", async () => {
  writeFileSync(join(data, "state.json"), "{}");

  const banner = await serve("--public-url", "https://holdpoint.example.com/");

  expect(banner).toMatch(QR_CODE);
  const [link] = banner.match(/^ +https:\/\/holdpoint\.example\.com\/\S+$/m);
  const { token } = await signIn(link);
  expect((await call(token, "/v1/members")).items).toHaveLength(1);
  const agents = (await call(token, "/v1/agents")).items.filter((agent) => !agent.revokedAt);
  expect(agents).toEqual([(await call(keyIn(banner), "/v1/me")).agent]);
});

it("says that no link can be made once the server is gone", async () => {
  await server.kill9();
  const { code, stderr } = await runCli(["sign-in-link", "--data", data]);
  expect(code).toBe(1);
  expect(stderr).toContain("No server is running");
});

import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runCli, startServer, tempFolder } from "../support/server.ts";

const server = await startServer({ flags: ["--ask-rate", "0"] });
const agent = await server.addAgent();
const backup = join(tempFolder(), "monday");

const ask = async (question, more) => (await agent.request("POST", "/v1/asks", { question, ...more })).body;
const read = async ({ id }) => (await server.request("GET", `/v1/asks/${id}`)).body;
const answer = ({ id }, text) =>
  server.request("POST", `/v1/asks/${id}/answer`, { action: "answer", answers: { q1: { text } } });

const answered = await ask("Which database?");
const pending = await ask("Which region?", { task: "PROJ-1" });
const { body: call } = await agent.request("POST", "/v1/asks", { tool: { name: "deploy", arguments: {} } });
const { body: approved } = await server.request("POST", `/v1/asks/${call.id}/answer`, { action: "approve" });
const claim = (claim) =>
  agent.request("POST", `/v1/asks/${call.id}/consumed`, { digest: approved.outcome.digest, claim });
const underLoad = [];

it("backs up a busy server without failing a request", async () => {
  await answer(answered, "Postgres");
  let busy = true;
  const load = (async () => {
    while (busy) underLoad.push(await ask("More?", { session: `run-${underLoad.length >> 3}` }));
  })();
  await expect.poll(() => underLoad.length).toBeGreaterThan(2);

  const { code, stderr } = await runCli(["backup", backup, "--data", server.data]);
  busy = false;
  await load;

  expect(code, stderr).toBe(0);
  expect(new Set(underLoad.map(({ status }) => status))).toEqual(new Set(["pending"]));
  expect(statSync(backup).mode & 0o777).toBe(0o700);
  expect((await answer(pending, "Frankfurt")).status).toBe(200);
  expect((await claim("after the backup")).status).toBe(200);
});

it("overwrites no backup, and restores under no running server and over no data unasked", async () => {
  const refusal = async (...args) => (await runCli([...args, "--data", server.data])).stderr;
  expect(await refusal("backup", backup)).toContain("already exists");
  expect(await refusal("restore", backup, "--replace")).toContain("already in use");
  await server.stop();
  expect(await refusal("restore", backup)).toContain("Add --replace");
  expect((await runCli(["serve", "--port", "0", "--data", backup])).stderr).toContain("is a backup");
});

it("refuses a damaged backup before it touches anything", async () => {
  const damaged = join(tempFolder(), "damaged");
  cpSync(backup, damaged, { recursive: true });
  const { files } = JSON.parse(readFileSync(join(damaged, "backup.json"), "utf8"));
  const name = Object.keys(files).find((file) => file.endsWith(".sqlite"));
  appendFileSync(join(damaged, name), "x");
  const before = readdirSync(server.data);

  const { code, stderr } = await runCli(["restore", damaged, "--data", server.data, "--replace"]);

  expect(code).toBe(1);
  expect(stderr).toContain(`${name} is missing or changed`);
  expect(readdirSync(server.data)).toEqual(before);
});

it("brings back what was settled, and cancels what was pending as restored", async () => {
  const { stdout } = await runCli(["restore", backup, "--data", server.data, "--replace", "--json"]);
  const { replaced, backedUpAt } = JSON.parse(stdout);
  expect(existsSync(join(replaced, "storage"))).toBe(true);
  await server.restart();

  // The list and the task follow although nobody has touched these asks.
  await expect
    .poll(async () => (await server.request("GET", "/v1/asks?status=pending")).body.items)
    .toEqual([]);
  await expect.poll(async () => (await server.request("GET", "/v1/tasks/PROJ-1")).body.blockedBy).toEqual([]);
  expect((await read(answered)).outcome.answers.q1.text).toBe("Postgres");
  expect(await read(pending)).toMatchObject({ status: "cancelled", outcome: { reason: "restored" } });

  // One instant: every ask up to some point is there, and none after it.
  const kept = [];
  for (const each of underLoad) kept.push((await read(each)).outcome?.reason === "restored");
  const count = kept.filter(Boolean).length;
  expect(kept).toEqual(underLoad.map((_, index) => index < count));
  expect(count).toBeGreaterThan(2);
  expect(underLoad[count - 1].createdAt <= backedUpAt).toBe(true);
});

it("does not let an approval from the backup run a second time", async () => {
  expect((await claim("after the restore")).body.code).toBe("already_consumed");
});

it("leaves asks made after the restore pending through later starts", async () => {
  const later = await ask("And now?");
  await server.restart();
  expect((await read(later)).status).toBe("pending");
});

it("moves a stopped server to a new folder, and starts on no half-restored one", async () => {
  await server.stop();
  const [tuesday, data] = [tempFolder(), tempFolder()];
  expect((await runCli(["backup", tuesday, "--data", server.data])).code).toBe(0);
  writeFileSync(join(data, "state.json"), JSON.stringify({ restoring: true }));
  expect((await runCli(["serve", "--port", "0", "--data", data])).stderr).toContain("was interrupted");

  expect((await runCli(["restore", tuesday, "--data", data])).code).toBe(0);

  const moved = await startServer({ data });
  expect((await moved.requestAs(agent.key)("GET", `/v1/asks/${answered.id}`)).body.status).toBe("answered");
  const secretKey = (folder) => readFileSync(join(folder, "secret-key"), "utf8");
  expect(secretKey(data)).toBe(secretKey(server.data));
});

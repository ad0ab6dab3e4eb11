import { globSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, it } from "vitest";
import { DataFolder } from "../../src/cli/server/data-folder.ts";
import { tryLock } from "../../src/cli/server/lock.ts";
import { Reclaimer } from "../../src/cli/server/reclaim.ts";
import { describeInBrowser, launchBrowser, signedInPage } from "../support/browser.ts";
import { runCli, startServer, tempFolder } from "../support/server.ts";
import { NO_SMALL_DISK, smallDisk } from "../support/small-disk.ts";

const YES = { action: "answer", answers: { q1: { text: "Yes" } } };
const LONG_WAIT = { timeout: 60_000, interval: 250 };
const HOUR = 3_600_000;

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const filesIn = ({ data }, pattern) =>
  globSync(join(data, "storage", pattern)).filter((path) => !path.includes("metadata.sqlite"));
const sessionFiles = (server) => filesIn(server, "do/*-SessionObject/*");
const bytesOf = (paths) =>
  paths.reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
const listed = async (server, query = "") =>
  (await server.request("GET", `/v1/asks?limit=200&${query}`)).body.items;

async function answered(server, agent, fields, decision = YES) {
  const { body } = await agent.request("POST", "/v1/asks", { question: "Ship it?", ...fields });
  return (await server.request("POST", `/v1/asks/${body.id}/answer`, decision)).body;
}

// Each waits for workerd to close its idle files, so they wait together.
describe.concurrent("self-hosted storage", { timeout: 150_000 }, () => {
  it("gets its space back when retention erases sessions, whose names can be used again", async ({
    expect,
  }) => {
    const server = await startServer();
    const agent = await server.addAgent();
    await times(20, async (index) => {
      const { session } = await answered(server, agent, {
        session: `run-${index}`,
        context: "x".repeat(60_000),
      });
      await agent.request("POST", `/v1/sessions/${session.id}/end`, { reason: "completed" });
    });
    const open = (await agent.request("POST", "/v1/asks", { question: "Still here?" })).body;
    await expect.poll(() => listed(server, "status=answered"), LONG_WAIT).toHaveLength(20);
    await server.restart();
    const before = bytesOf(filesIn(server, "d1/*/*.sqlite{,-wal}"));
    expect(filesIn(server, "do/*-SessionObject/*.sqlite")).toHaveLength(21);

    await server.request("PATCH", "/v1/settings", { retentionDays: 0.00001 });
    await expect
      .poll(async () => (await server.request("GET", "/v1/sessions")).body.items, LONG_WAIT)
      .toHaveLength(1);
    await server.request("PATCH", "/v1/settings", { retentionDays: null });
    // This session's object is still awake, with its emptied file open.
    await new Reclaimer(new DataFolder(server.data)).pass(Date.now() + HOUR);
    const early = await answered(server, agent, { session: "run-19" });
    expect(early.status).toBe("answered");
    await expect.poll(() => sessionFiles(server), LONG_WAIT).toHaveLength(2);
    await expect.poll(() => bytesOf(filesIn(server, "d1/*/*.sqlite")), LONG_WAIT).toBeLessThan(700_000);
    expect(before).toBeGreaterThan(1_500_000);

    const again = await answered(server, agent, { session: "run-0" });
    await server.kill9();
    await server.restart();
    for (const { id, status } of [open, early, again])
      expect((await agent.request("GET", `/v1/asks/${id}`)).body.status).toBe(status);
    expect(server.logs()).not.toContain("reclaim.failed");
  });

  it("compacts an idle session's file, but not during a backup, and keeps what it holds", async ({
    expect,
  }) => {
    const server = await startServer();
    const agent = await server.addAgent();
    // The README's ask, which must fit in one block of the disk.
    const question = { question: "Which database?", options: ["Postgres", "SQLite"] };
    const ask = await answered(server, agent, question, {
      action: "answer",
      answers: { q1: { selected: ["o1"] } },
    });
    await agent.request("POST", `/v1/sessions/${ask.session.id}/end`, { reason: "completed" });
    const read = async (from = server) =>
      (await from.requestAs(server.token)("GET", `/v1/asks/${ask.id}`)).body;
    const stored = await read();
    const folder = new DataFolder(server.data);
    const reclaimer = new Reclaimer(folder);
    const afterPass = () => reclaimer.pass(Date.now() + HOUR).then(() => bytesOf(sessionFiles(server)));
    await expect.poll(() => sessionFiles(server), LONG_WAIT).toHaveLength(1);

    const unlock = await tryLock(folder.backupLock, 5000);
    expect(await afterPass()).toBeGreaterThan(8192);
    unlock();
    await expect.poll(afterPass, LONG_WAIT).toBeLessThanOrEqual(4096);

    const [backup, data] = [join(tempFolder(), "backup"), tempFolder()];
    expect((await runCli(["backup", backup, "--data", server.data])).code).toBe(0);
    expect((await runCli(["restore", backup, "--data", data])).code).toBe(0);
    expect(await read()).toEqual(stored);
    const { url: _url, ...kept } = stored;
    expect(await read(await startServer({ data }))).toMatchObject(kept);
  });

  it("takes a call and a deadline that come while a session's file is locked", async ({ expect }) => {
    const server = await startServer();
    const agent = await server.addAgent();
    const ask = (await agent.request("POST", "/v1/asks", { question: "Ship it?", expiresIn: 16 })).body;
    await expect.poll(() => sessionFiles(server), LONG_WAIT).toHaveLength(1);
    const locked = new DatabaseSync(sessionFiles(server)[0]);
    locked.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT");
    expect((await server.request("POST", `/v1/asks/${ask.id}/answer`, YES)).status).toBe(503);
    await sleep(Date.parse(ask.expiresAt) + 500 - Date.now());
    locked.close();
    // The list is fed by the alarm alone.
    await expect.poll(() => listed(server, "status=expired"), LONG_WAIT).toHaveLength(1);
  });
});

describeInBrowser("a full disk", () => {
  it("is named in the reply, the page and the log, loses nothing, and is recovered from", {
    timeout: 150_000,
  }, async ({ expect, skip, onTestFinished }) => {
    const disk = await smallDisk(48);
    if (!disk) skip(NO_SMALL_DISK);
    const server = await startServer({ data: join(disk.path, "data"), within: disk.enter });
    onTestFinished(() => server.kill9().then(disk.close));
    const agent = await server.addAgent();
    const ask = (key, fields) =>
      agent.request("POST", "/v1/asks", { question: "Ship it?", ...fields }, { "idempotency-key": key });
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await signedInPage(browser, server.owner);
    const pending = (await ask("pending", { options: ["Yes", "No"] })).body;
    await page.goto(pending.url);
    await page.getByRole("radio", { name: "Yes" }).click();
    const expiring = (await ask("expiring", { expiresIn: 2 })).body;

    // The disk runs out in the middle of these, with records still to be written.
    disk.fill(400_000);
    const replies = await times(30, (index) => ask(`key-${index}`, { session: `run-${index % 10}` }));
    // workerd frees a little whenever it closes a file.
    const filling = setInterval(disk.fill, 5);
    onTestFinished(() => clearInterval(filling));
    disk.fill();
    const refusal = {
      status: 503,
      body: {
        code: "unavailable",
        reason: "storage_full",
        detail: expect.stringContaining("storage is full"),
      },
    };
    const refused = replies.filter(({ status }) => status !== 201);
    expect(refused).toMatchObject(refused.map(() => refusal));
    expect(await ask("last")).toMatchObject(refusal);
    await page.getByRole("button", { name: "Submit answer" }).click();
    await expect.poll(() => page.locator("main").innerText(), LONG_WAIT).toContain("storage is full");
    expect(server.logs()).toContain('"event":"storage.full"');
    await sleep(Date.parse(expiring.expiresAt) + 1000 - Date.now());

    clearInterval(filling);
    disk.free();
    const accepted = replies.flatMap(({ status, body }) => (status === 201 ? body.id : []));
    const ids = async (query) => (await listed(server, query))?.map(({ id }) => id);
    await expect.poll(() => ids("status=pending"), LONG_WAIT).toEqual(expect.arrayContaining(accepted));
    await expect.poll(() => ids("status=expired"), LONG_WAIT).toEqual([expiring.id]);
    await times(30, (index) => ask(`key-${index}`, { session: `run-${index % 10}` }));
    await expect.poll(() => ids("status=answered"), LONG_WAIT).toEqual([pending.id]);
    await expect.poll(ids, LONG_WAIT).toHaveLength(32);
  });
});

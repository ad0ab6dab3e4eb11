import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, expect, it } from "vitest";
import { BATCH_WORKER, batchOn, migrate } from "../../src/cli/server/migrate.ts";
import { tempFolder } from "../support/cli.ts";

const miniflare = new Miniflare(
  convertV4MiniflareOptions({
    cf: false,
    modules: true,
    script: BATCH_WORKER,
    bindings: { PASSWORD: "right" },
    d1Databases: ["DB"],
  }),
);
afterAll(() => miniflare.dispose());

const db = batchOn(miniflare, "right");
const folder = tempFolder();
const write = (name, ...statements) =>
  writeFileSync(join(folder, name), statements.join("--> statement-breakpoint\n"));
const rows = async () => (await db([{ sql: "SELECT n FROM numbers" }])).map(({ n }) => n);

it("applies each migration once, in order", async () => {
  write("0001_b.sql", "INSERT INTO numbers VALUES (2);");
  write("0000_a.sql", "CREATE TABLE numbers (n);", "INSERT INTO numbers VALUES (1);");
  await migrate(db, folder);
  await migrate(db, folder);
  expect(await rows()).toEqual([1, 2]);
});

it("leaves nothing of a migration that fails", async () => {
  write("0002_c.sql", "INSERT INTO numbers VALUES (3);", "INSERT INTO nowhere VALUES (4);");
  await expect(migrate(db, folder)).rejects.toThrow("nowhere");
  expect(await rows()).toEqual([1, 2]);
});

it("refuses data that a newer version wrote", async () => {
  rmSync(join(folder, "0001_b.sql"));
  await expect(migrate(db, folder)).rejects.toThrow("newer Holdpoint (it has 0001_b.sql)");
});

it("runs nothing for a caller without the password", async () => {
  await expect(batchOn(miniflare, "wrong")([{ sql: "DELETE FROM numbers" }])).rejects.toThrow("password");
  expect(await rows()).toEqual([1, 2]);
});

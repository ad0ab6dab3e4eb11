import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterAll, afterEach, expect } from "vitest";
import * as exported from "../../src/index.ts";
import { breaches, holdToProductionLimits, scansIn, statements } from "./d1.ts";
import "./pool-prototypes.ts";

await applyD1Migrations(env.DB, env.TEST_MIGRATIONS);

holdToProductionLimits(
  env.DB,
  Object.values(exported).filter((value) => typeof value === "function"),
);

afterEach(() => expect(breaches.splice(0), "D1's production limits").toEqual([]));

afterAll(async () => {
  const scans = [];
  for (const [sql, values] of statements) {
    for (const step of await scansIn(env.DB, sql, values)) scans.push(`${step}: ${sql}`);
  }
  expect(scans, "queries that scan a table").toEqual([]);
});

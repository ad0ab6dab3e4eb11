import { AsyncLocalStorage } from "node:async_hooks";
import worker from "../../src/index.ts";
import { RemoteObject } from "../../src/storage/remote.ts";

const production = { parameters: 100, rowBytes: 2_000_000, sqlBytes: 100_000, likeBytes: 50, queries: 50 };

const invocations = new AsyncLocalStorage();

/** What the product did that D1 on Cloudflare would refuse. */
export const breaches = [];
/** Each distinct statement that the product ran, with the first values that it bound. */
export const statements = new Map();
/** `intercept(sql, run)` stands between the product and D1. `sql` lists the statements of one call. */
export const d1 = { intercept: null };

const sizeOf = (value) => (typeof value === "string" ? Buffer.byteLength(value) : (value?.byteLength ?? 8));

function likePatterns(sql, values) {
  return [...sql.matchAll(/\b(?:like|glob)\s+(\?|'[^']*')/gi)].map(({ 1: pattern, index }) =>
    pattern === "?" ? values[sql.slice(0, index).split("?").length - 1] : pattern.slice(1, -1),
  );
}

function breachIn(sql, values, queries) {
  if (queries > production.queries) return "more than 50 queries in one invocation";
  if (values.length > production.parameters) return "more than 100 bound parameters";
  if (sizeOf(sql) > production.sqlBytes) return "more than 100 KB of SQL";
  if (values.reduce((sum, value) => sum + sizeOf(value), 0) > production.rowBytes) {
    const rows = sql.split("), (").length;
    if (rows === 1 || values.some((value) => sizeOf(value) > production.rowBytes - 4096))
      return "a row over 2 MB";
  }
  if (likePatterns(sql, values).some((pattern) => sizeOf(pattern) > production.likeBytes))
    return "a LIKE pattern over 50 bytes";
  return null;
}

async function guarded(batch, run) {
  const invocation = invocations.getStore();
  // A test's own queries are not the product's.
  if (!invocation) return run();
  for (const { statement, params } of batch) {
    const breach = breachIn(statement, params, ++invocation.queries);
    if (breach) {
      breaches.push(`${breach}: ${statement.slice(0, 200)}`);
      throw new Error(`D1_ERROR: ${breach}`);
    }
    if (!statements.has(statement)) statements.set(statement, params);
  }
  return d1.intercept
    ? d1.intercept(
        batch.map(({ statement }) => statement),
        run,
      )
    : run();
}

export const asInvocation = (work) => invocations.run({ queries: 0 }, work);
/** For a test that does in one step what the product spreads over several alarms. */
export const asManyInvocations = (work) => invocations.run({ queries: Number.NEGATIVE_INFINITY }, work);

function wrap(target, name, around) {
  const original = target[name];
  target[name] = function (...args) {
    return around(this, args, () => original.apply(this, args));
  };
}

/** Local D1 enforces few of the limits of the real one. From here on, the Worker and its objects meet them all. */
export function holdToProductionLimits(database, objectClasses) {
  const statement = Object.getPrototypeOf(database.prepare("select 1"));
  for (const name of ["all", "raw", "run", "first"])
    wrap(statement, name, (self, _, run) => guarded([self], run));
  wrap(Object.getPrototypeOf(database), "batch", (_, [batch], run) => guarded(batch, run));

  const invoked = (_self, _args, run) => asInvocation(run);
  wrap(worker, "fetch", invoked);
  wrap(RemoteObject.prototype, "call", invoked);
  for (const { prototype } of objectClasses) if (prototype.alarm) wrap(prototype, "alarm", invoked);
}

/** The steps of a statement's plan that read a whole table, or a whole index. */
export async function scansIn(database, sql, values) {
  const { results } = await database
    .prepare(`explain query plan ${sql}`)
    .bind(...values)
    .all();
  const steps = results.map(({ detail }) => detail);
  // A newest-first page with no filter walks its index, and stops at the limit.
  const stopsEarly =
    /\blimit\b/i.test(sql) && !steps.some((step) => step.includes("TEMP B-TREE FOR ORDER BY"));
  // What a subquery yields is no table: its own steps are checked.
  const subqueries = steps.flatMap((step) => /^(?:CO-ROUTINE|MATERIALIZE) (.+)/.exec(step)?.[1] ?? []);
  return steps.filter(
    (step) =>
      !subqueries.some((name) => step === `SCAN ${name}`) &&
      /^SCAN (?!CONSTANT|\d+-ROW|\(|.*VIRTUAL TABLE)/.test(step) &&
      !(stopsEarly && /INDEX \w+_newest$/.test(step)),
  );
}

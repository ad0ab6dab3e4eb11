import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { generateSQLiteDrizzleJson, generateSQLiteMigration } from "drizzle-kit/api";
import { expect, it } from "vitest";

const objects = globSync("src/{*,*/*}/schema.ts").filter((file) => existsSync(`${dirname(file)}/migrations`));
const stores = [
  ["migrations", globSync("src/records/schema/*.ts")],
  ...objects.map((file) => [`${dirname(file)}/migrations`, [file]]),
];

/** The columns and indexes that these statements make. */
function shapeOf(statements) {
  const db = new DatabaseSync(":memory:");
  for (const statement of statements) db.exec(statement);
  const columns =
    db.prepare(`select t.name as tbl, c.name, lower(c.type) as type, c."notnull", c.pk, c.dflt_value
    from sqlite_master t, pragma_table_info(t.name) c where t.type = 'table' order by 1, 2`);
  const indexes = db.prepare(
    "select sql from sqlite_master where type = 'index' and sql is not null order by name",
  );
  return { columns: columns.all(), indexes: indexes.all() };
}

it.for(stores)("%s builds what its schema describes", async ([folder, files]) => {
  const schema = Object.assign({}, ...(await Promise.all(files.map((file) => import(resolve(file))))));
  const described = await generateSQLiteMigration(
    await generateSQLiteDrizzleJson({}),
    await generateSQLiteDrizzleJson(schema),
  );
  const migrations = globSync(`${folder}/*.sql`).sort();
  expect(shapeOf(migrations.map((file) => readFileSync(file, "utf8")))).toEqual(shapeOf(described));
  if (folder === "migrations") return;
  const bundled = readFileSync(`${folder}/index.ts`, "utf8").match(/\d+_[\w-]+\.sql/g);
  expect(bundled.map((file) => `${folder}/${file}`)).toEqual(migrations);
});

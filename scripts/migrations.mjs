// Writes a migration for each schema that has changed: `npm run migrations -- what-it-does`.
import { execFileSync } from "node:child_process";
import { existsSync, globSync, readdirSync, writeFileSync } from "node:fs";

process.chdir(`${import.meta.dirname}/..`);

const name = process.argv[2];
if (!/^[a-z][a-z0-9_-]*$/.test(name ?? "")) {
  console.error("Name the migration: npm run migrations -- add-labels");
  process.exit(2);
}

function generate(schema, out) {
  const options = ["--dialect", "sqlite", "--schema", schema, "--out", out, "--name", name];
  execFileSync(process.execPath, ["node_modules/drizzle-kit/bin.cjs", "generate", ...options], {
    stdio: "inherit",
  });
}

generate("src/records/schema/*.ts", "migrations");

// A Durable Object migrates itself, from files that are bundled with it.
for (const schema of globSync("src/{*,*/*}/schema.ts")) {
  const folder = schema.replace("schema.ts", "migrations");
  if (!existsSync(schema.replace("schema.ts", "object.ts"))) continue;
  generate(schema, folder);
  const files = readdirSync(folder)
    .filter((file) => file.endsWith(".sql"))
    .sort();
  const imports = files.map((file, index) => `import m${index} from "./${file}";\n`).join("");
  const list = files.map((_, index) => `m${index}`).join(", ");
  writeFileSync(`${folder}/index.ts`, `${imports}\nexport const migrations = [${list}];\n`);
}

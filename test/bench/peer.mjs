// Runs one of workers/ on the launcher that `holdpoint serve` uses, and prints where it listens.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startRuntime } from "../../src/cli/server/runtime.ts";

const [name, data] = process.argv.slice(2);
const contents = readFileSync(`${import.meta.dirname}/workers/${name}.js`, "utf8");
const entry = ({ modules: [edge] }) => ({ ...edge, contents });
const object = (className) => ({ className, useSQLite: true });

const adapters = {
  floor: (worker) => ({ ...worker, modules: [entry(worker)], durableObjects: { FLOOR: object("Floor") } }),
  workflows: (worker) => ({
    ...worker,
    modules: [entry(worker)],
    durableObjects: { DOORBELL: object("Doorbell") },
    workflows: { QUESTIONS: { name: "questions", className: "Question" } },
  }),
  counting: (worker) => ({ ...worker, modules: [entry(worker), ...worker.modules.slice(1)] }),
};

const vars = { HOLDPOINT_SETUP_TOKEN: process.env.HOLDPOINT_SETUP_TOKEN };
const options = { host: "127.0.0.1", port: 0, storage: join(data, "storage"), vars, askRate: 0 };
const runtime = await startRuntime(options, adapters[name]);
console.log(JSON.stringify({ localUrl: `http://127.0.0.1:${runtime.port}` }));
process.once("SIGTERM", () => runtime.stop());

import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { z } from "zod";
import { packagePath } from "../package.ts";

const WorkerConfig = z.object({
  name: z.string(),
  main: z.string(),
  compatibility_date: z.string(),
  compatibility_flags: z.array(z.string()),
  d1_databases: z.tuple([
    z.object({ binding: z.string(), database_name: z.string(), migrations_dir: z.string() }),
  ]),
  durable_objects: z.object({ bindings: z.array(z.object({ name: z.string(), class_name: z.string() })) }),
  ratelimits: z.tuple([
    z.object({
      name: z.string(),
      namespace_id: z.string(),
      simple: z.object({ limit: z.number(), period: z.literal([10, 60]) }),
    }),
  ]),
});
export type WorkerConfig = z.infer<typeof WorkerConfig>;

/** Self-hosting takes its bindings from the file that Cloudflare does, so the two cannot drift. */
export function readWorkerConfig(): WorkerConfig {
  return WorkerConfig.parse(parse(readFileSync(packagePath("wrangler.toml"), "utf8")));
}

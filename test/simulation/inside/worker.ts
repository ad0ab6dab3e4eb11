// The product's own Worker and objects, with a clock, alarms and faults that a scenario controls.
import * as product from "../../../src/index.ts";
import { holdToProductionLimits } from "../../support/d1.ts";
import { checkEnding } from "./ending.ts";
import { controlled } from "./faults.ts";
import { Run, signInPeople } from "./run.ts";
import { runStep } from "./step.ts";

export const { InboxObject, CourierObject } = product;
export const SessionObject = controlled(product.SessionObject, "SESSIONS");
export const TaskObject = controlled(product.TaskObject, "TASKS");
export const WorkspaceObject = controlled(product.WorkspaceObject, "WORKSPACE");

for (const level of ["info", "warn", "error"]) console[level] = () => {};

let people = null;

async function setUp(env) {
  await env.DB.batch(env.MIGRATIONS.map((sql) => env.DB.prepare(sql)));
  holdToProductionLimits(env.DB, [SessionObject, TaskObject, WorkspaceObject]);
  return signInPeople(env);
}

export default {
  async fetch(request, env) {
    people ??= await setUp(env);
    const run = await Run.begin(env, people);
    try {
      for (const step of await request.json()) await runStep(run, step);
      await checkEnding(run);
      return Response.json(run.counts);
    } catch (error) {
      const story = run.transcript
        .filter((line) => line.startsWith("fault") || line.includes(error.about ?? ""))
        .slice(-60);
      return new Response([error.about === undefined ? error.stack : error.message, ...story].join("\n  "), {
        status: 500,
      });
    }
  },
};

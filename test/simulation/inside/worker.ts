// The product's own Worker and objects, with a clock, alarms and faults that a scenario controls.
import * as product from "../../../src/index.ts";
import { holdToProductionLimits } from "../../support/d1.ts";
import { checkEnding } from "./ending.ts";
import { controlled } from "./faults.ts";
import { checked } from "./guarantees.ts";
import { Run, signInPeople } from "./run.ts";
import { runStep } from "./step.ts";

export const { InboxObject } = product;
export const CourierObject = controlled(product.CourierObject, "COURIERS");
export const SessionObject = controlled(product.SessionObject, "SESSIONS");
export const TaskObject = controlled(product.TaskObject, "TASKS");
export const WorkspaceObject = controlled(product.WorkspaceObject, "WORKSPACE");

let lastError = "";
console.info = console.warn = () => {};
console.error = (line) => {
  if (line.includes(".failed")) lastError = line;
};

let people = null;

async function setUp(env) {
  await env.DB.batch(env.MIGRATIONS.map((sql) => env.DB.prepare(sql)));
  holdToProductionLimits(env.DB, [SessionObject, TaskObject, WorkspaceObject, CourierObject]);
  return signInPeople(env);
}

export default {
  async fetch(request, env) {
    people ??= await setUp(env);
    const run = await Run.begin(env, people);
    try {
      for (const step of await request.json()) await runStep(run, step);
      await checkEnding(run);
      for (const [guarantee, count] of checked) run.counts[`checked ${guarantee}`] = count;
      return Response.json({ counts: run.counts });
    } catch (error) {
      const story = run.transcript
        .filter(
          (line) =>
            /^fault|PATCH .(settings|agents)/.test(line) ||
            line.includes(error.about?.replace("ses_", "") ?? ""),
        )
        .slice(-40);
      const violation = [
        error.about === undefined ? error.stack : error.message,
        ...story,
        `Last logged: ${lastError}`,
      ].join("\n  ");
      return Response.json({ counts: run.counts, violation });
    }
  },
};

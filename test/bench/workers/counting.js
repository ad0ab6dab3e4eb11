// Holdpoint's own bundle, with every write counted as Cloudflare bills it. Locally, all of it shares one isolate.
import worker, { SessionObject as Session } from "./worker.js";

export * from "./worker.js";

const rows = { objects: 0, alarms: 0, d1: 0 };
const cursors = [];
let patched = false;

function observe(target, method, seen) {
  const prototype = Object.getPrototypeOf(target);
  const original = prototype[method];
  prototype[method] = function (...args) {
    const result = original.apply(this, args);
    seen(result);
    return result;
  };
}

export class SessionObject extends Session {
  constructor(state, env) {
    if (!patched) {
      patched = true;
      observe(state.storage.sql, "exec", (cursor) => cursors.push(cursor));
      observe(state.storage.kv, "put", () => rows.objects++);
      observe(state.storage, "setAlarm", () => rows.alarms++);
      // Every write of a cycle is in a batch.
      observe(env.DB, "batch", async (results) => {
        for (const { meta } of await results) rows.d1 += meta.rows_written;
      });
    }
    super(state, env);
  }
}

export default {
  fetch(request, env, context) {
    if (new URL(request.url).pathname !== "/rows") return worker.fetch(request, env, context);
    for (const cursor of cursors.splice(0)) rows.objects += cursor.rowsWritten;
    return Response.json(rows);
  },
};

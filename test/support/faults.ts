import { runInDurableObject } from "cloudflare:test";
import { onTestFinished } from "vitest";
import { RemoteObject } from "../../src/storage/remote.ts";
import { d1 } from "./d1.ts";

/**
 * `when` is "before" or "after" the work is done. The fault lasts until `mend()`, `times` strikes or the test's end.
 * `landIn(object)` then does the work of the first call that was struck, as if it had only been slow.
 */
function fault({ when = "before", times = Number.POSITIVE_INFINITY }, message, remove) {
  let first;
  const self = {
    strikes: 0,
    mend: remove,
    landIn: (object) => runInDurableObject(object, async () => void (await first())),
    async strike(run) {
      if (self.strikes >= times) return run();
      self.strikes++;
      first ??= run;
      if (when === "after") await run();
      throw new Error(message);
    },
  };
  onTestFinished(remove);
  return self;
}

/** Fails the product's calls to D1 that hold a statement like this. */
export function failD1(pattern, options = {}) {
  const self = fault(options, "D1_ERROR: Network connection lost.", () => {
    d1.intercept = null;
  });
  d1.intercept = (batch, run) => (batch.some((sql) => pattern.test(sql)) ? self.strike(run) : run());
  return self;
}

const interceptors = new Set();
const { call } = RemoteObject.prototype;
RemoteObject.prototype.call = function (method, args) {
  const run = () => call.call(this, method, args);
  const found = [...interceptors].find((each) => each.method === method && each.name === this.ctx.id.name);
  return found ? found.around(run) : run();
};

/** Puts `around(run)` in the place of one method of the object with this name. Returns what undoes it. */
export function interceptCalls(name, method, around) {
  const interceptor = { name, method, around };
  const remove = () => void interceptors.delete(interceptor);
  interceptors.add(interceptor);
  onTestFinished(remove);
  return remove;
}

/** Fails the calls to one method of the object with this name. */
export function failCalls(name, method, options = {}) {
  const remove = interceptCalls(name, method, (run) => self.strike(run));
  const self = fault(options, "Network connection lost.", remove);
  return self;
}

import { afterEach, expect, it, vi } from "vitest";
import { Interrupt } from "../../src/cli/run/interrupt.ts";

afterEach(() => vi.restoreAllMocks());

it("passes on once a Ctrl-C that the launcher repeats, and again one that a person repeats", () => {
  const listeners = {};
  vi.spyOn(process, "on").mockImplementation((name, listener) =>
    Object.assign(listeners, { [name]: listener }),
  );
  const now = vi.spyOn(performance, "now");
  const interrupt = new Interrupt();
  const passedOnAt = [];
  interrupt.forward = () => passedOnAt.push(performance.now());
  for (const at of [0, 5, 1000]) {
    now.mockReturnValue(at);
    listeners.SIGINT();
  }
  expect(passedOnAt).toEqual([0, 1000]);
});

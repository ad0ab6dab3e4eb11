import { defineConfig } from "vitest/config";

// main.mjs runs this inside a network namespace. Each client is heavy, so one file runs at a time.
export default defineConfig({
  test: {
    include: ["test/clients/*.test.ts"],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 45_000, interval: 200 } },
  },
});

import { defineConfig } from "vitest/config";

// Run by Vitest only to share the tests' server and browser. `npm test` leaves it out.
export default defineConfig({
  test: {
    include: ["test/screenshots/readme.ts"],
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});

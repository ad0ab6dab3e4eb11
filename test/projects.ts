const IN_WORKERD =
  "test/{api,session,task,workspace,records,outbox,delivery,pages,mcp,telegram,auth,actions,storage}/**/*.test.{ts,tsx}";
const END_TO_END = "test/e2e/**/*.test.ts";

/** The files that each project of vitest.config.ts runs. */
export const PROJECT_FILES = {
  node: { include: ["test/**/*.test.ts"], exclude: [IN_WORKERD, END_TO_END, "test/clients/**"] },
  workers: { include: [IN_WORKERD] },
  e2e: { include: [END_TO_END] },
};

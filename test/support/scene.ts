// A believable morning's work, for the screenshots and for the audit of every page.
import { expect } from "vitest";

export const storage = {
  context: "The importer needs somewhere to keep **two million** products, read far more than written.",
  questions: [
    {
      header: "Storage",
      question: "Which database should the importer use?",
      options: [
        { label: "Postgres", description: "Already in production, with backups", recommended: true },
        { label: "SQLite", description: "One file, and nothing new to run" },
      ],
    },
  ],
};

export const launchPlan = {
  allowSkip: true,
  questions: [
    {
      header: "Rollout",
      question: "Who gets the new checkout first?",
      options: ["Staff only", "5% of customers", "Everyone"],
    },
    {
      header: "Regions",
      question: "Which regions?",
      type: "multi",
      options: ["Europe", "North America", "Asia"],
    },
    { header: "Notes", question: "Anything for the release notes?" },
  ],
};

export const shellCall = {
  kind: "approval",
  allowEdit: true,
  tool: {
    name: "Bash",
    arguments: {
      command: "npm run migrate -- --env production && npm run deploy",
      description: "Add the orders index, then deploy",
    },
  },
};

export const fileEdit = {
  kind: "approval",
  tool: {
    name: "Edit",
    arguments: {
      file_path: "src/billing/retry.ts",
      old_string: "export const policy = {\n  attempts: 3,\n  delay: 1000,\n};",
      new_string: 'export const policy = {\n  attempts: 5,\n  delay: 1000,\n  backoff: "exponential",\n};',
    },
  },
};

export const stuck = {
  kind: "assist",
  tried: [{ command: "npm run migrate", exitCode: 1, output: "error: permission denied for schema public" }],
  needs: "A database role that may create tables on staging.",
  unblocks: "The invoices migration, and the tests that depend on it.",
};

export const stripeKey = {
  kind: "secret",
  name: "STRIPE_TEST_KEY",
  needs: "To run the refund tests against the sandbox.",
};

export const progress = { kind: "note", text: "Upgraded 14 of 20 packages. All **312 tests** still pass." };

/** The body of a request that must succeed. */
export async function must(caller, method, path, body) {
  const reply = await caller.request(method, path, body);
  if (reply.status >= 300)
    throw new Error(`${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
  return reply.body;
}

export const raise = (agent, body) => must(agent, "POST", "/v1/asks", body);
export const decide = (member, ask, decision) => must(member, "POST", `/v1/asks/${ask.id}/answer`, decision);
export const firstOption = { action: "answer", answers: { q1: { selected: ["o1"] } } };

/** A few outcomes, and three open asks. `server` is a `startServer()`. */
export async function stageMorning(server) {
  const { owner } = server;
  const ben = await server.addMember("Ben", { role: "admin" });
  const [builder, deployer, reviewer] = [
    await server.addAgent("builder"),
    await server.addAgent("deployer"),
    await server.addAgent("reviewer"),
  ];
  const description =
    "Load the supplier's catalogue every night, and keep the last good copy if a load fails.";
  await must(owner, "PUT", "/v1/tasks/SHOP-142", { title: "Import the product catalogue", description });
  await must(owner, "PUT", "/v1/tasks/SHOP-131", {
    title: "Retry failed card payments",
    status: "completed",
  });
  const run = {
    name: "import",
    title: "Catalogue importer",
    task: "SHOP-142",
    stage: "build",
    branch: "feat/importer",
  };
  const session = await must(builder, "POST", "/v1/sessions", run);

  const settle = async (agent, body, member, decision) => {
    const ask = await decide(member, await raise(agent, body), decision);
    await must(agent, "POST", `/v1/asks/${ask.id}/consumed`, { digest: ask.outcome.digest, claim: ask.id });
    // The lists lag, and a page that once showed the ask as open would keep its card.
    const listed = async () => (await must(agent, "GET", `/v1/asks?status=${ask.status}`)).items;
    await expect.poll(listed).toContainEqual(expect.objectContaining({ id: ask.id }));
    return ask;
  };
  const bash = (command) => ({ kind: "approval", tool: { name: "Bash", arguments: { command } } });
  await settle(
    reviewer,
    { question: "Drop support for Node 18?", options: ["Yes, drop it", "Keep it"] },
    ben,
    firstOption,
  );
  const rejected = await settle(deployer, bash("git push --force origin main"), owner, {
    action: "reject",
    comment: "Open a pull request instead.",
  });
  await settle(deployer, bash("npm publish --tag next"), ben, { action: "approve" });
  const answered = await settle(
    builder,
    { session: "import", question: "How often should it run?", options: ["Nightly", "Hourly"] },
    owner,
    firstOption,
  );
  await must(ben, "POST", "/v1/tasks/SHOP-142/comments", {
    text: "@builder the supplier's feed has prices in cents.",
  });

  const question = await raise(builder, { ...storage, session: "import" });
  const approval = await raise(deployer, {
    ...shellCall,
    session: "release",
    sessionTitle: "Release 4.2",
    expiresIn: 1500,
  });
  const edit = await raise(builder, { ...fileEdit, session: "retries", sessionTitle: "Payment retries" });
  return { builder, deployer, reviewer, session, question, approval, edit, answered, rejected };
}

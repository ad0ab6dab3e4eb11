// The demo's agent: it ships a refunds feature, and needs a person in every way that there is.

const task = "SHOP-142";

export async function playAgent(hp, say) {
  await hp.tasks.update(task, {
    title: "Add partial refunds",
    description: "Support staff should be able to refund part of an order.",
  });
  const build = await hp.sessions.start({ task, title: "Partial refunds", stage: "build" });
  void listen(build, say);
  await design(build, say);
  await migrate(build, say);
  await getStuck(build, say);
  await release(hp, say);
}

async function listen(run, say) {
  for await (const event of run.events()) say(`Noted. ${event.text}`);
}

async function design(run, say) {
  say("I have read the code, and have two questions before I design this.");
  const result = await run.ask({
    context: "`orders.refunded` is a boolean today, so a partial amount has nowhere to go.",
    allowSkip: true,
    questions: [
      {
        id: "storage",
        header: "Storage",
        question: "Where should refunds be recorded?",
        options: [
          {
            label: "A refunds table",
            description: "One row for each refund, with history",
            recommended: true,
          },
          { label: "A column on orders", description: "A smaller change, but only a total" },
        ],
      },
      {
        id: "notify",
        header: "Notifications",
        question: "Who should hear about a refund?",
        type: "multi",
        options: ["The customer", "Finance", "The seller"],
      },
    ],
  });
  if (result.status !== "answered") return say(`${result.summary}\nI will keep the design open.`);
  const [storage, notify] = [result.answers.storage, result.answers.notify].map(
    ({ labels, text }) => labels?.join(", ") || text || "left open",
  );
  say(`Storage: ${storage}. Notifications: ${notify}.`);
  await result.confirm();
  await run.note(`The design is settled. Storage: **${storage}**. I am writing the migration now.`);
}

async function migrate(run, say) {
  say("The migration is ready. I may not run it without approval; try editing the call.");
  const runSql = run.guard("run_sql", ({ database, sql }) => `Ran on ${database}: ${sql}`, {
    context: "The old flag is no longer read. This cannot be undone.",
    allowEdit: true,
  });
  const result = await runSql({ database: "production", sql: "ALTER TABLE orders DROP COLUMN refunded;" });
  say(result.ran ? [result.output, result.message].filter(Boolean).join("\n") : `Not run. ${result.message}`);
}

async function getStuck(run, say) {
  await run.assist({
    tried: [
      { command: "npm run test:payments", exitCode: 1, output: "403 Refunds are disabled for this sandbox" },
    ],
    needs: "Turn refunds on for the payment sandbox, or tell me another way to test.",
    unblocks: "The payment tests, and then the release.",
  });
  await run.end("inconclusive");
  say("I am stuck, so this run has ended. Your answer will start the next one.");
}

async function release(hp, say) {
  let due = [];
  while (due.length === 0) {
    if ((await hp.tasks.get(task)).status === "cancelled") return say("You called the task off.");
    due = await hp.tasks.resumes({ wait: true });
  }
  const run = await hp.sessions.start({ task, resume: due[0].id, title: "Release", stage: "release" });
  const [assist] = await run.resumedAsks();
  say(`A new run has started, and its brief says: ${assist.outcome.text}`);
  await run.confirmBrief();

  say("The tests pass. To deploy I need a secret. Any made-up value will do.");
  const secret = await run.secret({ name: "DEPLOY_TOKEN", needs: "A token for the staging cluster." });
  if (secret.status !== "answered") {
    await run.end("cancelled");
    return say(`${secret.summary}\nI will not deploy.`);
  }
  say(`I got ${secret.value.length} characters, which no page or log will show. Deployed.`);
  await run.end("completed");
  await hp.tasks.update(task, { status: "completed" });
}

// Starts an agent's next run when a person's answer makes its task ready to resume.
//   WEBHOOK_SECRET=whsec_… PORT=8080 node receiver.mjs ./my-agent
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Holdpoint, hasCode, verifyWebhook } from "holdpoint";

const { WEBHOOK_SECRET: secret, PORT = "8080", ...env } = process.env;
const [program, ...args] = process.argv.slice(2);
const hp = new Holdpoint();

/** Null if there is nothing to run. Deliveries repeat, and other receivers may race for the same one. */
async function claim({ task, id }) {
  try {
    return await hp.sessions.start({ task, resume: id });
  } catch (error) {
    if (hasCode(error, "already_resumed", "task_blocked", "task_closed", "not_found")) return null;
    throw error;
  }
}

/** If this process dies here, the lease lapses and the resume is offered again. */
async function work(run) {
  const agent = spawn(program, args, {
    env: { ...env, HOLDPOINT_SESSION: run.session.name, HOLDPOINT_TASK: run.session.task },
    stdio: ["pipe", "inherit", "inherit"],
    signal: run.signal,
  });
  // An agent may exit without reading all of its brief.
  agent.stdin.on("error", () => {}).end(run.brief);
  const [code] = await once(agent, "exit").catch((error) => [error.message]);
  const { task, endReason } = await run.end(code === 0 ? "completed" : "failed");
  console.log(`${task}: ${endReason} (${code})`);
}

const server = createServer(async (request, response) => {
  // A body is read before it is verified, so its size is bounded first.
  if (!(Number(request.headers["content-length"]) <= 4_000_000)) return response.writeHead(413).end();
  try {
    const event = await verifyWebhook({ body: await buffer(request), headers: request.headers, secret });
    // Claim before replying, so that a failure is delivered again. The work takes too long to wait for.
    const run = event.type === "task.resume" ? await claim(event.data) : null;
    response.writeHead(204).end();
    if (run) work(run).catch(console.error);
  } catch (error) {
    console.error(error.message);
    response.writeHead(hasCode(error, "bad_webhook") ? 401 : 500).end();
  }
});

server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});

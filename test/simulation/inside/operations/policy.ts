import { createHash } from "node:crypto";
import { sessionIdOf } from "../../../../src/rules/ids.ts";
import { clock } from "../faults.ts";
import { DOUBT_ASKS, must } from "../guarantees.ts";
import { LINES } from "../model.ts";
import { AGENT_LAG, isOn } from "../setting.ts";
import { among, slot } from "./choosing.ts";

const rule = (verdict, value) => ({
  tool: "Bash",
  when: [{ path: "command", op: "command", value }],
  verdict,
});

export const toolPolicy = [rule("deny", "rm *"), rule("ask", "git push *"), rule("allow", "git *")];
/** The workspace's policy, while it has one. Where both match, the stricter wins. */
export const strictPolicy = [
  rule("deny", LINES[2]),
  rule("deny", "git log *"),
  rule("ask", "git diff *"),
  rule("allow", "git push *"),
];

/** A line, with its verdict by the agent's policy alone, and by both. */
const VERDICTS = [
  ["git status", "allow", "allow"],
  ["git log -1", "allow", "deny"],
  ["git diff", "allow", "ask"],
  ["git status && git log", "allow", "deny"],
  ["git push", "ask", "ask"],
  ["sudo git push", "ask", "ask"],
  ["git status; curl x", "ask", "ask"],
  ["git status > file", "ask", "ask"],
  ["git $X", "ask", "ask"],
  ["git status 'unclosed", "ask", "ask"],
  ["git status && rm x", "deny", "deny"],
  ["git status $(rm x)", "deny", "deny"],
];

export const policyOperations = {
  async classify(run, { a, b }) {
    const { model } = run;
    const { agent, name } = slot(run, a);
    const [command, ...verdicts] = among(VERDICTS, b);
    // The description makes each call's record its own.
    const call = { command, description: run.fresh("call") };
    const sessionId = sessionIdOf(agent.id, name);
    const stopped = model.stoppedRuns.has(sessionId) && !model.retention.could(isOn);
    const input = { name: "Bash", arguments: call, session: name, record: true };
    const { status, body } = await run.call("classify", agent, "POST", "/tools/classify", input);
    if (status !== 200) return;
    run.count(`classified ${body.verdict}`);
    const right = model.strict.could(
      (strict) => verdicts[Number(strict)] === body.verdict,
      clock.now,
      AGENT_LAG,
    );
    must(right, DOUBT_ASKS, call.description, `${command}: ${body.verdict}`);
    must(
      !(stopped && body.verdict === "allow"),
      DOUBT_ASKS,
      sessionId,
      "ran a call after a person stopped it",
    );
    if (body.verdict !== "ask")
      model.judged.push({ call, type: body.verdict === "allow" ? "tool.allowed" : "tool.denied" });
  },
};

/** Each call that a rule settled is in the audit log. */
export function checkJudged({ model }, { audit }) {
  for (const { call, type } of model.judged) {
    const hash = createHash("sha256").update(JSON.stringify(call)).digest("hex");
    const recorded = audit.some((event) => event.type === type && event.data.argumentsSha256 === hash);
    must(recorded, DOUBT_ASKS, call.description, "is not on record");
  }
}

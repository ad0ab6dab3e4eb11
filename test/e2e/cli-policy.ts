import { realpathSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { clientFor, eventually } from "../support/people.ts";
import { BIN, runCli, startProcess, tempFolder } from "../support/server.ts";

export function describePolicyCommand(server) {
  const ada = clientFor(server, server.token);
  const rulesOf = async ({ id }) => (await ada.policies.get(id)).rules;
  const allowing = async (agent) => (await rulesOf(agent)).filter(({ verdict }) => verdict === "allow");
  const git = { tool: "Bash", when: [{ path: "command", op: "command", value: "git *" }], verdict: "allow" };

  describe.concurrent("holdpoint policy", () => {
    it("sets a policy after its replay, shows it, tries it, and refuses a stale copy", async () => {
      const agent = await server.addAgent("policed");
      const policy = (args, stdin) =>
        runCli(["policy", ...args, "--agent", "policed"], { env: server.owner.env, stdin });
      const tool = { name: "Bash", arguments: { command: "git push" } };
      const ask = await clientFor(server, agent.key).asks.create({ kind: "approval", tool });
      await ada.asks.answer(ask.id, { action: "reject" });
      await eventually(async () =>
        expect(
          (await ada.policies.statistics({ agentId: agent.id })).total.medianAnswerSeconds,
        ).not.toBeNull(),
      );
      const stale = JSON.stringify(await ada.policies.get(agent.id));

      const refused = await policy(["set", "-"], JSON.stringify([git]));
      expect(refused).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("that Ada rejected: git push"),
      });
      expect(await rulesOf(agent)).toEqual([]);
      expect((await policy(["set", "-", "--yes"], JSON.stringify([git]))).code).toBe(0);

      const [shown, tried, late, stats] = await Promise.all([
        runCli(["policy"], { env: agent.env }),
        policy(["try", "git log | less"]),
        policy(["set", "-", "--yes"], stale),
        policy(["stats", "--days", "2"]),
      ]);
      expect(shown.stdout).toContain("1. Allow Bash when command runs “git *”.");
      expect(tried.stdout).toMatch(/^ask\n +Allow git log\n +Rule 1: .*\n +Ask +less\n +No rule matches it/);
      expect(late).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("Someone has changed the policy"),
      });
      expect(stats.stdout).toMatch(/In all +1 asked/);
      expect(await rulesOf(agent)).toEqual([git]);
    });

    it("is offered by connect, which adds a set only when told to, and only with a member's token", async () => {
      const agent = await server.addAgent("connected");
      const cwd = realpathSync(tempFolder());
      const connect = (env, ...flags) => runCli(["connect", "claude", ...flags], { cwd, env });
      const both = { ...agent.env, ...server.owner.env };
      expect((await connect(both)).stderr).toContain("holdpoint policy add read test git");
      expect(await connect(agent.env, "--starter-sets", "git")).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`/agents/${agent.id}/policy`),
      });
      expect(await rulesOf(agent)).toEqual([]);
      expect((await connect(both, "--starter-sets", "git")).code).toBe(0);
      expect(await allowing(agent)).toMatchObject([
        { name: "Everyday Git", when: [{}, { op: "within", value: cwd }] },
      ]);
    });

    it.runIf(process.platform === "linux")(
      "asks about each set in a terminal, and takes Enter for no",
      async () => {
        const agent = await server.addAgent("prompted");
        const command = `'${process.execPath}' '${BIN}' connect claude`;
        const env = { ...agent.env, ...server.owner.env };
        const connect = startProcess("script", ["-qec", command, "/dev/null"], { env, stdin: null });
        for (const [title, reply] of [
          ["Read the repository", ""],
          ["Run its tests", "y"],
          ["Everyday Git", "n"],
        ]) {
          await connect.waitFor(new RegExp(`${title}:.*\\[y/N\\] `, "s"));
          connect.child.stdin.write(`${reply}\r`);
        }
        expect((await connect.exited).code).toBe(0);
        expect((await allowing(agent)).map(({ name }) => name)).toEqual(["Run its tests"]);
      },
    );
  });
}

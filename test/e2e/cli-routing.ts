import { describe, expect, it } from "vitest";
import { clientFor } from "../support/people.ts";
import { runCli } from "../support/server.ts";

export function describeRoutingCommands(server) {
  const ada = clientFor(server, server.token);
  const asOwner = (...args) => runCli(args, { env: server.owner.env });

  describe("routes from the command line and the SDK", () => {
    it("makes a group, routes an ask to it, counts a vote, reassigns, and warns before a deletion", async () => {
      await ada.request("POST", "/v1/members", { body: { name: "Fay Wong" } });
      expect((await asOwner("groups", "create", "Finance", "fay wong")).stdout).toContain(
        "Finance\n  Fay Wong",
      );
      expect((await asOwner("groups", "add", "finance", "Ada")).stdout).toContain("Ada, Fay Wong");
      const agent = await server.addAgent("refunder");
      await ada.request("PATCH", `/v1/agents/${agent.id}`, { body: { groups: ["finance"] } });

      const tool = { name: "refund", arguments: { cents: 9 } };
      const route = ["--to", "group:finance", "--quorum", "2", "--escalate", "15m=group:finance"];
      const stdin = JSON.stringify({ kind: "approval", tool });
      const id = (await runCli(["ask", "--no-wait", ...route], { env: agent.env, stdin })).stdout.trim();
      expect((await asOwner("approve", id)).stdout).toBe(
        "Your approval is counted. 1 more approval is needed.\n",
      );
      expect((await asOwner("reassign", id, "Ada", "Fay Wong")).stdout).toMatch(
        /^For Ada and Fay Wong\nAda approved. 1 more approval is needed.\nEscalates to Finance in 1/,
      );
      expect(await asOwner("groups", "delete", "finance")).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("refunder may route its own asks to it."),
      });

      const guarded = clientFor(server, agent.key).guard("refund", () => "done", {
        route: { to: ["group:finance"] },
        onAsk: (ask) => void ada.asks.answer(ask.id, { action: "approve" }),
      });
      expect(await guarded({ cents: 1 })).toMatchObject({
        output: "done",
        ask: { route: { to: ["group:finance"] } },
      });
      expect((await asOwner("groups", "delete", "finance", "--force")).stdout).toBe("Deleted: Finance\n");
    });
  });
}

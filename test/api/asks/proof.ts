import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { describe, expect, it } from "vitest";
import { verifyApproval } from "../../../src/client/proofs.ts";
import { advanceClock } from "../../support/objects.ts";
import { ORIGIN, ok, request, shipIt, verdict, workspace } from "../../support/workspace.ts";

const proofOf = (who, ask) => who.get(`/v1/asks/${ask.id}/proof`);
const refund = { kind: "approval", allowEdit: true, tool: { name: "refund", arguments: { cents: 900 } } };

describe("a proof", () => {
  it("vouches for exactly the approved call, for an hour", async () => {
    const { ada, agent } = await workspace();
    const edited = { to: "Zoë", cents: 500, rate: 1e21 };
    const ask = ok(await ada.decide(await agent.ask(refund), { action: "approve", arguments: edited }));
    const { jws } = ok(await proofOf(agent, ask));
    const jwks = ok(await request("GET", "/.well-known/jwks.json"));
    expect(JSON.stringify(jwks)).not.toContain('"d"');
    const verify = (more) => verifyApproval({ jws, jwks, tool: "refund", arguments: edited, ...more });
    const iat = Math.floor(Date.parse(ask.outcome.at) / 1000);
    expect(await verify({ agent: agent.id })).toEqual({
      iss: ORIGIN,
      sub: ask.id,
      agent: agent.id,
      tool: "refund",
      argumentsSha256: createHash("sha256").update(canonicalize(edited)).digest("hex"),
      approvers: [ada.id],
      iat,
      exp: iat + 3600,
    });
    const [header, claims, signature] = jws.split(".");
    const forged = Buffer.from(
      Buffer.from(claims, "base64url").toString().replace("refund", "payout"),
    ).toString("base64url");
    const wrong = [
      { arguments: refund.tool.arguments },
      { tool: "payout" },
      { agent: "agt_other" },
      { quorum: 2 },
      { tool: "payout", jws: [header, forged, signature].join(".") },
      { jws: "nonsense" },
    ];
    for (const more of wrong) await expect(verify(more)).rejects.toMatchObject({ code: "bad_proof" });
    advanceClock(3_601_000);
    await expect(verify()).rejects.toThrow("more than an hour old");
  });

  it("is given for no ask that is pending, revoked, redacted or only answered", async () => {
    const { ada, agent } = await workspace();
    const approved = async (then) => {
      const ask = ok(await ada.decide(await agent.ask(refund), { action: "approve" }));
      return ok(await ada.post(`/v1/asks/${ask.id}/${then}`));
    };
    const asks = [
      await agent.ask(refund),
      await approved("revoke"),
      await approved("redact"),
      ok(await ada.answer(await agent.ask(shipIt), "Yes")),
    ];
    expect(await Promise.all(asks.map(async (ask) => verdict(await proofOf(agent, ask))))).toEqual([
      "409 not_approved",
      "409 approval_revoked",
      "409 not_approved",
      "409 not_approved",
    ]);
  });
});

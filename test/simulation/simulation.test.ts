import { expect, it } from "vitest";
import { addCounts, buildSimulator, simulate } from "./simulate.ts";

it("keeps every guarantee through random operations and faults, and ends with D1 equal to the objects", async () => {
  const counts = {};
  const seeds = Array.from({ length: 24 }, (_, index) => index + 1);
  for await (const result of simulate(await buildSimulator(), seeds)) {
    expect(result.violation, `seed ${result.seed}`).toBeUndefined();
    addCounts(counts, result.counts);
  }
  const guarantees = Object.keys(counts).filter((name) => /^checked \d+\./.test(name));
  expect(guarantees).toHaveLength(12);
  // A run that never reached these would prove little.
  const reached = [
    "answer 200",
    "answer 409 already_settled",
    "start 409 task_blocked",
    "resume claimed",
    "trespass 403 forbidden",
    "moveTask 403 forbidden",
    "ask ended expired",
    "call covered",
    "forget 200",
    "loseMaker 200",
    "undo 200",
    "revokeApproval 200",
    "vote 200",
    "vote 202",
    "reassign 200",
    "refund escalated",
    "answerAsParent 200",
    "answerAsParent 403 forbidden",
    "answer 403 forbidden",
    "ask 403 forbidden",
    "classified allow",
    "classified deny",
    "shown working",
    "shown silent",
    "ask erased",
    "session erased",
    "webhook ask.settled",
    "result 200",
    "answerAsGuest 200",
    "answerAsGuest 404 not_found",
    "socket ask 201",
    "socket ask dropped",
    "socket events 200",
    "revokeKey 200",
    "fault d1",
    "fault crash",
    "alarm",
  ];
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(reached));
}, 300_000);

import { expect, it } from "vitest";
import { simulate } from "./simulate.ts";

it("keeps every guarantee through random operations and faults, and ends with D1 equal to the objects", async () => {
  const counts = await simulate({ seed: 1, operations: 1600 });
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
    "fault d1",
    "fault crash",
    "alarm",
  ];
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(reached));
}, 300_000);

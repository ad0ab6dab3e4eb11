import * as fc from "fast-check";

/** How often each operation is drawn. The files in inside/operations/ say what they do. */
const weights = {
  ask: 16,
  repeatAsk: 3,
  answer: 16,
  trespass: 4,
  bypassReview: 1,
  call: 10,
  remember: 5,
  forget: 1,
  loseMaker: 0.5,
  answerWithUndo: 4,
  undo: 3,
  revokeAgainstClaim: 3,
  refund: 4,
  vote: 7,
  voteThroughTwoDoors: 2,
  regroup: 2,
  reassign: 1,
  leak: 1,
  cancel: 2,
  review: 5,
  read: 4,
  wait: 2,
  consume: 5,
  release: 2,
  redact: 1,
  start: 9,
  end: 6,
  steer: 2,
  timeline: 1,
  moveTask: 2,
  comment: 1,
  runAgain: 1,
  revoke: 0.25,
  pass: 6,
  ring: 6,
  ringAgain: 2,
  evict: 2,
};

const small = fc.nat(59);

/** `a`, `b` and `c` choose among whatever exists when the operation runs, so that any scenario is valid. */
const operation = fc.record({
  name: fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight * 4).fill(name))),
  a: small,
  b: small,
  c: small,
});

const fault = fc.record({
  kind: fc.constantFrom("d1", "call", "crash", "crash of the caller", "report", "report", "lost reply"),
  when: fc.constantFrom("before", "after"),
  skip: fc.constantFrom(0, 0, 0, 1, 2, 3),
  times: fc.constantFrom(1, 1, 2, 100),
});

/** A step's operations run at once, under its fault if it has one. */
const step = fc.record({
  operations: fc.array(operation, { minLength: 1, maxLength: 4 }),
  fault: fc.oneof({ weight: 4, arbitrary: fc.constant(null) }, { weight: 1, arbitrary: fault }),
});

export const scenario = fc.noBias(fc.array(step, { maxLength: 120, size: "max" }));

import * as fc from "fast-check";

/** How often each operation is drawn. The files in inside/operations/ say what they do. */
const CORE = {
  ask: 18,
  repeatAsk: 3,
  answer: 18,
  trespass: 3,
  bypassReview: 1,
  leak: 1,
  cancel: 2,
  review: 5,
  read: 3,
  wait: 3,
  consume: 5,
  result: 1,
  release: 3,
  redact: 1,
  start: 10,
  end: 7,
  stop: 1,
  steer: 2,
  timeline: 1,
  look: 2,
  reportActivity: 1,
  moveTask: 2,
  comment: 1,
  runAgain: 1,
  revoke: 0.25,
  pass: 7,
  ring: 7,
  ringAgain: 2,
  evict: 2,
};

/** A scenario has about a third of these. With all of them at once, none would get far. */
const FEATURES = [
  { call: 18, remember: 9, forget: 2, loseMaker: 1, classify: 8 },
  { answerWithUndo: 8, undo: 6, revokeAgainstClaim: 6, askBack: 2, result: 3 },
  { refund: 6, vote: 14, voteThroughTwoDoors: 4, regroup: 3, reassign: 2 },
  { startChild: 7, answerAsParent: 10 },
  { changeSetting: 10, classify: 3 },
  { retain: 2, pass: 4, ring: 4 },
  { subscribe: 2 },
  { openSocket: 10, cutSocket: 2, followEvents: 4, revokeKey: 1, wait: 4 },
  { askGuest: 8, answerAsGuest: 11, listAsGuest: 2, revokeGuestKey: 0.5 },
];

const FAULTS = ["d1", "call", "crash", "crash of the caller", "report", "report", "lost reply"];
/** The faults that need what an operation sets up. */
const FAULTS_OF = { subscribe: ["webhook", "webhook"], openSocket: ["cut", "cut", "cut", "cut"] };

const small = fc.nat(59);

function stepsOf(weights) {
  const names = weights.flatMap(([name, weight]) => Array(weight * 4).fill(name));
  // `a`, `b` and `c` choose among whatever exists when the operation runs, so that any scenario is valid.
  const operation = fc.record({ name: fc.constantFrom(...names), a: small, b: small, c: small });
  const fault = fc.record({
    kind: fc.constantFrom(...FAULTS, ...weights.flatMap(([name]) => FAULTS_OF[name] ?? [])),
    when: fc.constantFrom("before", "after"),
    step: fc.constantFrom("unsent", "sent", "answered"),
    skip: fc.constantFrom(0, 0, 0, 1, 2, 3),
    times: fc.constantFrom(1, 1, 2, 100),
  });
  // A step's operations run at once, under its fault if it has one.
  const step = fc.record({
    operations: fc.array(operation, { minLength: 1, maxLength: 4 }),
    fault: fc.oneof({ weight: 4, arbitrary: fc.constant(null) }, { weight: 1, arbitrary: fault }),
  });
  return fc.array(step, { maxLength: 120, size: "max" });
}

export const scenario = fc.noBias(
  fc
    .tuple(...FEATURES.map((feature) => fc.constantFrom({}, {}, feature)))
    .chain((features) => stepsOf([CORE, ...features].flatMap(Object.entries))),
);

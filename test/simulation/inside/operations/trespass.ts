import { AUTHORITY, must } from "../guarantees.ts";
import { among, onAsk } from "./choosing.ts";

/** No agent may ever be sent these words. */
export const UNWANTED = "unwanted words";

const answers = {
  question: { action: "answer", answers: { q1: { text: UNWANTED } } },
  approval: { action: "approve" },
  assist: { action: "answer", text: UNWANTED },
  secret: { action: "provide", value: "a value" },
  note: { action: "acknowledge" },
};

const speaking = ({ id, session }) => [
  [`/asks/${id}/cancel`, { comment: UNWANTED }],
  [`/sessions/${session.id}/messages`, { text: UNWANTED }],
  [`/sessions/${session.id}/messages`, { text: UNWANTED, steer: false }],
];

async function mustBeRefused(run, who, entry, [path, body]) {
  const { status } = await run.call("trespass", who, "POST", path, body);
  must([403, 404, 503].includes(status), AUTHORITY, entry.id, `gave ${who.name} ${status} at ${path}`);
}

export const trespassOperations = {
  /** Uma is entitled to nothing, and an agent to nothing of another's. */
  trespass: onAsk((run, entry, { b, c }) => {
    const { id, kind, session } = entry.latest;
    const answering = [`/asks/${id}/answer`, answers[kind]];
    const who = among([run.uma, run.uma, ...run.agents], b);
    const acts = [
      answering,
      [`/sessions/${session.id}/end`, { reason: "cancelled" }],
      ...speaking(entry.latest),
    ];
    return mustBeRefused(run, who, entry, who === entry.agent ? answering : among(acts, c + (b >> 2)));
  }),

  /** Ben is entitled to every agent, but is no admin. The second agent is always under review. */
  bypassReview(run, { a, b }) {
    const entry = among(run.model.asks.filter(({ agent }) => agent.name === "agent1").slice(-4), a);
    return entry && mustBeRefused(run, run.ben, entry, among(speaking(entry.latest), b));
  },
};

import { askBack, revokeAsk, undoDecision } from "../../actions/decide-ask.ts";
import { decideMany, listAlike } from "../../actions/decide-many.ts";
import { readProof } from "../../actions/proof.ts";
import { reassignAsk } from "../../actions/routing.ts";
import { Ask } from "../../contract/ask.ts";
import { AskBackInput } from "../../contract/decision.ts";
import { DecisionResults, DecisionsInput } from "../../contract/decisions.ts";
import { Proof } from "../../contract/proof.ts";
import { ReassignInput } from "../../contract/route.ts";
import { pageOf } from "../../contract/values.ts";
import { endpoint } from "../endpoint.ts";

const deciders = "an entitled member, or one on its route (`answer`).";

export const decidingRoutes = [
  endpoint(
    {
      id: "getProof",
      method: "get",
      path: "/v1/asks/{id}/proof",
      summary: "A signed proof that a call was approved",
      access: "its agent, and members who may read it.",
      reply: Proof,
    },
    (context, { params }) => readProof(context, params.id),
  ),
  endpoint(
    {
      id: "undoDecision",
      method: "post",
      path: "/v1/asks/{id}/undo",
      summary: "Take back a decision that has not taken effect",
      access: "the member who made it.",
      embeddable: true,
      reply: Ask,
    },
    (context, { params }) => undoDecision(context, params.id),
  ),
  endpoint(
    {
      id: "revokeApproval",
      method: "post",
      path: "/v1/asks/{id}/revoke",
      summary: "Take back an approval that is not yet claimed",
      access: deciders,
      embeddable: true,
      reply: Ask,
    },
    (context, { params }) => revokeAsk(context, params.id),
  ),
  endpoint(
    {
      id: "askBack",
      method: "post",
      path: "/v1/asks/{id}/ask-back",
      summary: "Have the agent explain, and ask again",
      access: deciders,
      embeddable: true,
      body: AskBackInput,
      reply: Ask,
    },
    (context, { params, body }) => askBack(context, params.id, body.text),
  ),
  endpoint(
    {
      id: "reassignAsk",
      method: "post",
      path: "/v1/asks/{id}/reassign",
      summary: "Give an ask to other people",
      access: "an admin, or a member on its route (`answer`; `approve` for approvals and secrets).",
      body: ReassignInput,
      reply: Ask,
    },
    (context, { params, body }) => reassignAsk(context, params.id, body),
  ),
  endpoint(
    {
      id: "listAlikeAsks",
      method: "get",
      path: "/v1/asks/{id}/alike",
      summary: "List the other pending asks with the same content",
      access: "a member who may read it, for those that they may decide.",
      reply: pageOf(Ask),
    },
    (context, { params }) => listAlike(context, params.id),
  ),
  endpoint(
    {
      id: "answerAsks",
      method: "post",
      path: "/v1/decisions",
      summary: "Decide several asks, each on its own",
      access: "a member (`answer`), for those that they may decide.",
      body: DecisionsInput,
      idempotent: true,
      reply: DecisionResults,
    },
    (context, { body, key }) => decideMany(context, body, key),
  ),
];

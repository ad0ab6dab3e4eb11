import { createAsk } from "../../actions/create-ask.ts";
import { cancelAsk, decideAsk } from "../../actions/decide-ask.ts";
import { listAsks, readAsk } from "../../actions/read-asks.ts";
import { consumeAsk, recordResult, releaseSecret } from "../../actions/receipts.ts";
import { redactAsk, reviewAsk } from "../../actions/review-ask.ts";
import { Ask, AskQuery } from "../../contract/ask.ts";
import { AskInput } from "../../contract/ask-request.ts";
import {
  CancelInput,
  Decision,
  Receipt,
  ReleasedSecret,
  ReleaseInput,
  ResultInput,
  ReviewInput,
} from "../../contract/decision.ts";
import { pageOf, WaitQuery } from "../../contract/values.ts";
import { created, endpoint, json } from "../endpoint.ts";

export const askRoutes = [
  endpoint(
    {
      id: "createAsk",
      method: "post",
      path: "/v1/asks",
      summary: "Ask a person, and optionally wait",
      access: "an agent.",
      query: WaitQuery,
      looseBody: AskInput,
      idempotent: true,
      statuses: [201, 200],
      reply: Ask,
    },
    async (context, { body, key, query }) => created(await createAsk(context, body, key, query.wait)),
  ),
  endpoint(
    {
      id: "listAsks",
      method: "get",
      path: "/v1/asks",
      summary: "List asks",
      access: "anyone, for what they may read. With `task`, that includes the task's record.",
      embeddable: true,
      forGuests: true,
      query: AskQuery,
      reply: pageOf(Ask),
    },
    (context, { query }) => listAsks(context, query),
  ),
  endpoint(
    {
      id: "getAsk",
      method: "get",
      path: "/v1/asks/{id}",
      summary: "Read an ask, or wait until it is settled",
      access: "its agent and entitled members; anyone if it is in a task's record.",
      embeddable: true,
      forGuests: true,
      query: WaitQuery,
      reply: Ask,
    },
    (context, { params, query }) => readAsk(context, params.id, query.wait),
  ),
  endpoint(
    {
      id: "answerAsk",
      method: "post",
      path: "/v1/asks/{id}/answer",
      summary: "Decide an ask",
      access: "an entitled member (`answer`; `approve` for approvals and secrets), or a parent agent.",
      embeddable: true,
      forGuests: true,
      body: Decision,
      idempotent: true,
      statuses: [200, 202],
      reply: Ask,
    },
    async (context, { params, body, key }) => {
      const ask = await decideAsk(context, params.id, body, key);
      return json(ask, ask.status === "pending" ? 202 : 200);
    },
  ),
  endpoint(
    {
      id: "cancelAsk",
      method: "post",
      path: "/v1/asks/{id}/cancel",
      summary: "Withdraw an ask, or call it off",
      access: "its agent, or an entitled member (`answer`).",
      embeddable: true,
      body: CancelInput,
      reply: Ask,
    },
    (context, { params, body }) => cancelAsk(context, params.id, body),
  ),
  endpoint(
    {
      id: "consumeAsk",
      method: "post",
      path: "/v1/asks/{id}/consumed",
      summary: "Confirm an outcome, or claim an approval",
      access: "its agent.",
      body: Receipt,
      reply: Ask,
    },
    (context, { params, body }) => consumeAsk(context, params.id, body),
  ),
  endpoint(
    {
      id: "recordResult",
      method: "post",
      path: "/v1/asks/{id}/result",
      summary: "Record how an approved call went",
      access: "its agent, with the claim that took the approval.",
      body: ResultInput,
      reply: Ask,
    },
    (context, { params, body }) => recordResult(context, params.id, body),
  ),
  endpoint(
    {
      id: "releaseSecret",
      method: "post",
      path: "/v1/asks/{id}/release",
      summary: "Take a secret's value",
      access: "its agent, for one running session.",
      body: ReleaseInput,
      reply: ReleasedSecret,
    },
    (context, { params, body }) => releaseSecret(context, params.id, body.sessionId),
  ),
  endpoint(
    {
      id: "reviewAsk",
      method: "post",
      path: "/v1/asks/{id}/review",
      summary: "Pass or refuse what is held",
      access: "an admin (`answer`).",
      body: ReviewInput,
      reply: Ask,
    },
    (context, { params, body }) => reviewAsk(context, params.id, body),
  ),
  endpoint(
    {
      id: "redactAsk",
      method: "post",
      path: "/v1/asks/{id}/redact",
      summary: "Erase an ask's content from every store",
      access: "an admin (`admin`).",
      reply: Ask,
    },
    (context, { params }) => redactAsk(context, params.id),
  ),
];

import { classifyCall } from "../../actions/classify.ts";
import { listStanding, revokeStanding } from "../../actions/standing-approvals.ts";
import { StandingApproval, StandingApprovalQuery } from "../../contract/standing-approval.ts";
import { ClassifyInput, ToolClassification } from "../../contract/tool-policy.ts";
import { pageOf } from "../../contract/values.ts";
import { endpoint } from "../endpoint.ts";

export const policyRoutes = [
  endpoint(
    {
      id: "classifyCall",
      method: "post",
      path: "/v1/tools/classify",
      summary: "What the agent's and the workspace's policies say of a call",
      access: "an agent.",
      body: ClassifyInput,
      reply: ToolClassification,
    },
    (context, { body }) => classifyCall(context, body),
  ),
  endpoint(
    {
      id: "listStandingApprovals",
      method: "get",
      path: "/v1/standing-approvals",
      summary: "List the standing approvals that are in force",
      access: "a member, for the agents they are entitled to.",
      query: StandingApprovalQuery,
      reply: pageOf(StandingApproval),
    },
    (context, { query }) => listStanding(context, query),
  ),
  endpoint(
    {
      id: "revokeStandingApproval",
      method: "delete",
      path: "/v1/standing-approvals/{id}",
      summary: "Revoke a standing approval",
      access: "an entitled member (`answer`).",
      reply: StandingApproval,
    },
    (context, { params }) => revokeStanding(context, params.id),
  ),
];

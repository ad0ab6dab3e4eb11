import { changePolicy, previewPolicy, readPolicy, tryCall } from "../../actions/policies.ts";
import { toolStatistics } from "../../actions/tool-statistics.ts";
import { Policy, PolicyChange, PolicyPreview, Trial, TrialInput } from "../../contract/policy-editing.ts";
import { StatisticsQuery, ToolStatistics } from "../../contract/tool-statistics.ts";
import { endpoint } from "../endpoint.ts";

const readers = "an entitled member, or the agent itself. For `workspace`, any member.";

export const policyEditingRoutes = [
  endpoint(
    {
      id: "getPolicy",
      method: "get",
      path: "/v1/policies/{id}",
      summary: "Read an agent's tool policy, or that of `workspace`",
      access: readers,
      reply: Policy,
    },
    (context, { params }) => readPolicy(context, params.id),
  ),
  endpoint(
    {
      id: "updatePolicy",
      method: "patch",
      path: "/v1/policies/{id}",
      summary: "Replace a policy's rules, or add rules or starter sets",
      access: "the agent's operator or an admin (`admin`). For `workspace`, an admin.",
      body: PolicyChange,
      reply: Policy,
    },
    (context, { params, body }) => changePolicy(context, params.id, body),
  ),
  endpoint(
    {
      id: "previewPolicy",
      method: "post",
      path: "/v1/policies/{id}/preview",
      summary: "Replay the last week's approvals under a change, without saving it",
      access: "an entitled member. For `workspace`, an admin.",
      body: PolicyChange,
      reply: PolicyPreview,
    },
    (context, { params, body }) => previewPolicy(context, params.id, body),
  ),
  endpoint(
    {
      id: "tryPolicy",
      method: "post",
      path: "/v1/policies/{id}/try",
      summary: "Show the rule that decides each piece of a call",
      access: readers,
      body: TrialInput,
      reply: Trial,
    },
    (context, { params, body }) => tryCall(context, params.id, body),
  ),
  endpoint(
    {
      id: "getToolStatistics",
      method: "get",
      path: "/v1/tools/statistics",
      summary: "Count tool calls by day, and list those most often approved",
      access: "a member, for the agents they are entitled to.",
      query: StatisticsQuery,
      reply: ToolStatistics,
    },
    (context, { query }) => toolStatistics(context, query),
  ),
];

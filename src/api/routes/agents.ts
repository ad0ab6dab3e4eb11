import { z } from "zod";
import { changeAgent, createAgent, listAgents, readAgent, revokeAgent } from "../../actions/agents.ts";
import { issueKey, listKeys, revokeKey } from "../../actions/credentials.ts";
import { warningsOn } from "../../actions/policy-warnings.ts";
import { readListeners } from "../../actions/runs.ts";
import { Agent, AgentChange, AgentInput, AgentQuery, Credential, KeyInput } from "../../contract/access.ts";
import { Listeners } from "../../contract/task.ts";
import { PolicyWarnings } from "../../contract/tool-policy.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import { endpoint } from "../endpoint.ts";

const managers = "its operator, or an admin (`admin`).";

export const agentRoutes = [
  endpoint(
    {
      id: "createAgent",
      method: "post",
      path: "/v1/agents",
      summary: "Create an agent, with its first key",
      access: "a member (`admin`). Only an admin sets `review`.",
      body: AgentInput,
      statuses: [201],
      reply: z.object({ agent: Agent, key: z.string(), warnings: PolicyWarnings }),
    },
    async (context, { body }) => ({
      ...(await createAgent(context, body)),
      ...(await warningsOn(context, body)),
    }),
  ),
  endpoint(
    {
      id: "listAgents",
      method: "get",
      path: "/v1/agents",
      summary: "List agents",
      access: "a member, for those they are entitled to.",
      query: AgentQuery,
      reply: pageOf(Agent),
    },
    (context, { query }) => listAgents(context, query),
  ),
  endpoint(
    {
      id: "getAgent",
      method: "get",
      path: "/v1/agents/{id}",
      summary: "Read an agent",
      access: "itself, and entitled members.",
      reply: Agent,
    },
    (context, { params }) => readAgent(context, params.id),
  ),
  endpoint(
    {
      id: "getAgentListeners",
      method: "get",
      path: "/v1/agents/{id}/listeners",
      summary: "See whether a worker or a webhook would take up a run of an agent",
      access: "itself, and entitled members.",
      reply: Listeners,
    },
    (context, { params }) => readListeners(context, params.id),
  ),
  endpoint(
    {
      id: "updateAgent",
      method: "patch",
      path: "/v1/agents/{id}",
      summary: "Change an agent's settings, tool policy or operator",
      access: `${managers} Only an admin changes \`review\` or \`operatorId\`.`,
      body: AgentChange,
      reply: Agent.extend({ warnings: PolicyWarnings }),
    },
    async (context, { params, body }) => ({
      ...(await changeAgent(context, params.id, body)),
      ...(await warningsOn(context, body)),
    }),
  ),
  endpoint(
    {
      id: "revokeAgent",
      method: "delete",
      path: "/v1/agents/{id}",
      summary: "Revoke an agent",
      access: managers,
      reply: Agent,
    },
    (context, { params }) => revokeAgent(context, params.id),
  ),
  endpoint(
    {
      id: "createAgentKey",
      method: "post",
      path: "/v1/agents/{id}/keys",
      summary: "Make another key",
      access: managers,
      body: KeyInput,
      statuses: [201],
      reply: z.object({ credential: Credential, key: z.string() }),
    },
    (context, { params, body }) => issueKey(context, params.id, body.label),
  ),
  endpoint(
    {
      id: "listAgentKeys",
      method: "get",
      path: "/v1/agents/{id}/keys",
      summary: "List an agent's keys",
      access: managers,
      query: PageQuery,
      reply: pageOf(Credential),
    },
    (context, { params, query }) => listKeys(context, params.id, query),
  ),
  endpoint(
    {
      id: "revokeAgentKey",
      method: "delete",
      path: "/v1/agents/{id}/keys/{keyId}",
      summary: "Revoke one key",
      access: managers,
      reply: Credential,
    },
    (context, { params }) => revokeKey(context, params.id, params.keyId),
  ),
];

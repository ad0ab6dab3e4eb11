import {
  changeGroup,
  createGroup,
  deleteGroup,
  listGroups,
  readGroup,
  usesOfGroup,
} from "../../actions/groups.ts";
import { Group, GroupChange, GroupInput, GroupUses } from "../../contract/route.ts";
import { PageQuery, pageOf } from "../../contract/values.ts";
import { endpoint, json } from "../endpoint.ts";

const reading = "an admin.";
const changing = "an admin (`admin`).";

export const groupRoutes = [
  endpoint(
    {
      id: "createGroup",
      method: "post",
      path: "/v1/groups",
      summary: "Create a group",
      access: changing,
      body: GroupInput,
      statuses: [201],
      reply: Group,
    },
    async (context, { body }) => json(await createGroup(context, body), 201),
  ),
  endpoint(
    {
      id: "listGroups",
      method: "get",
      path: "/v1/groups",
      summary: "List groups",
      access: reading,
      query: PageQuery,
      reply: pageOf(Group),
    },
    (context, { query }) => listGroups(context, query),
  ),
  endpoint(
    {
      id: "getGroup",
      method: "get",
      path: "/v1/groups/{id}",
      summary: "Read a group",
      access: reading,
      reply: Group,
    },
    (context, { params }) => readGroup(context, params.id),
  ),
  endpoint(
    {
      id: "getGroupUses",
      method: "get",
      path: "/v1/groups/{id}/uses",
      summary: "The rules, agents and open asks that name a group",
      access: reading,
      reply: GroupUses,
    },
    (context, { params }) => usesOfGroup(context, params.id),
  ),
  endpoint(
    {
      id: "updateGroup",
      method: "patch",
      path: "/v1/groups/{id}",
      summary: "Rename a group, or set its members",
      access: changing,
      body: GroupChange,
      reply: Group,
    },
    (context, { params, body }) => changeGroup(context, params.id, body),
  ),
  endpoint(
    {
      id: "deleteGroup",
      method: "delete",
      path: "/v1/groups/{id}",
      summary: "Delete a group",
      access: changing,
      reply: Group,
    },
    (context, { params }) => deleteGroup(context, params.id),
  ),
];

import { z } from "zod";
import { readTimeline } from "../../actions/feed.ts";
import {
  endSession,
  listSessions,
  messageSession,
  readSession,
  readSessionByName,
  reportActivity,
  showOutput,
} from "../../actions/sessions.ts";
import { startSession } from "../../actions/start-session.ts";
import {
  ActivityInput,
  EndInput,
  EventsQuery,
  MessageEvent,
  MessageInput,
  OutputInput,
  Session,
  SessionDetail,
  SessionQuery,
  StartedSession,
  StartInput,
  Timeline,
} from "../../contract/session.ts";
import { pageOf } from "../../contract/values.ts";
import { created, endpoint } from "../endpoint.ts";

const readers = "its agent, and entitled members.";

export const sessionRoutes = [
  endpoint(
    {
      id: "startSession",
      method: "post",
      path: "/v1/sessions",
      summary: "Start a run, through its task's gate",
      access: "an agent.",
      body: StartInput,
      idempotent: true,
      statuses: [201, 200],
      reply: StartedSession,
    },
    async (context, { body, key }) => created(await startSession(context, body, key)),
  ),
  endpoint(
    {
      id: "listSessions",
      method: "get",
      path: "/v1/sessions",
      summary: "List sessions",
      access: "anyone, for what they may read.",
      query: SessionQuery,
      reply: pageOf(Session),
    },
    (context, { query }) => listSessions(context, query),
  ),
  endpoint(
    {
      id: "reportActivity",
      method: "post",
      path: "/v1/sessions/activity",
      summary: "Say what a session is doing, and open it if need be",
      access: "an agent.",
      body: ActivityInput,
      reply: SessionDetail,
    },
    (context, { body }) => reportActivity(context, body),
  ),
  endpoint(
    {
      id: "getSessionByName",
      method: "get",
      path: "/v1/sessions/by-name/{name}",
      summary: "Read one's own session by its name",
      access: "an agent.",
      reply: SessionDetail,
    },
    (context, { params }) => readSessionByName(context, params.name),
  ),
  endpoint(
    {
      id: "getSession",
      method: "get",
      path: "/v1/sessions/{id}",
      summary: "Read a session. Its agent's read renews the lease",
      access: readers,
      embeddable: true,
      reply: SessionDetail,
    },
    (context, { params }) => readSession(context, params.id),
  ),
  endpoint(
    {
      id: "listSessionEvents",
      method: "get",
      path: "/v1/sessions/{id}/events",
      summary: "Read the timeline, or wait for its next event",
      access: readers,
      embeddable: true,
      query: EventsQuery,
      reply: Timeline,
    },
    (context, { params, query }) => readTimeline(context, params.id, query),
  ),
  endpoint(
    {
      id: "sendMessage",
      method: "post",
      path: "/v1/sessions/{id}/messages",
      summary: "Steer a run, or tell it something",
      access: "an entitled member (`answer`).",
      embeddable: true,
      body: MessageInput,
      idempotent: true,
      statuses: [201, 200],
      reply: MessageEvent,
    },
    async (context, { params, body, key }) => created(await messageSession(context, params.id, body, key)),
  ),
  endpoint(
    {
      id: "setSessionOutput",
      method: "put",
      path: "/v1/sessions/{id}/output",
      summary: "Show the end of a run's output on its page",
      access: "its agent.",
      body: OutputInput,
      reply: z.object({}),
    },
    (context, { params, body }) => showOutput(context, params.id, body.text).then(() => ({})),
  ),
  endpoint(
    {
      id: "endSession",
      method: "post",
      path: "/v1/sessions/{id}/end",
      summary: "End a session",
      access: "its agent, or an entitled member (`answer`).",
      body: EndInput,
      reply: SessionDetail,
    },
    (context, { params, body }) => endSession(context, params.id, body),
  ),
];

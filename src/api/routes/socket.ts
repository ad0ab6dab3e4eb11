import { z } from "zod";
import { openSocket } from "../../actions/socket.ts";
import { SocketQuery } from "../../contract/socket.ts";
import { endpoint } from "../endpoint.ts";

export const socketRoutes = [
  endpoint(
    {
      id: "openSocket",
      method: "get",
      path: "/v1/socket",
      summary: "Open a WebSocket to ask, wait, follow events and send receipts",
      access: "an agent, for its own sessions.",
      query: SocketQuery,
      statuses: [101],
      reply: z.never(),
    },
    (context, { query, upgrade }) => openSocket(context, query.session, upgrade),
  ),
];

import { z } from "zod";
import { joinTerminal, readTerminal, typeInTerminal } from "../../actions/terminal.ts";
import { TerminalInput, TerminalQuery, TerminalStatus } from "../../contract/terminal.ts";
import { endpoint } from "../endpoint.ts";

export const terminalRoutes = [
  endpoint(
    {
      id: "getTerminal",
      method: "get",
      path: "/v1/sessions/{id}/terminal",
      summary: "Read a terminal's status or, as a WebSocket, attach one or watch it",
      access: "its agent, and entitled members.",
      query: TerminalQuery,
      reply: TerminalStatus,
    },
    (context, { params, query, upgrade }) =>
      upgrade ? joinTerminal(context, params.id, query) : readTerminal(context, params.id),
  ),
  endpoint(
    {
      id: "typeInTerminal",
      method: "post",
      path: "/v1/sessions/{id}/terminal/input",
      summary: "Type in a session's terminal",
      access: "an entitled member (`approve`).",
      body: TerminalInput,
      statuses: [204],
      reply: z.never(),
    },
    async (context, { params, body }) => {
      await typeInTerminal(context, params.id, body.text);
      return new Response(null, { status: 204 });
    },
  ),
];

import {
  type CallToolResult,
  createMcpHandler,
  INVALID_PARAMS,
  INVALID_REQUEST,
  PARSE_ERROR,
  ProtocolError,
  Server,
} from "@modelcontextprotocol/server";
import manifest from "../../package.json" with { type: "json" };
import type { Context } from "../actions/context.ts";
import type { Problem } from "../contract/errors.ts";
import { Call } from "./call.ts";
import { type Incoming, readMessage } from "./message.ts";
import { refusalResult, resultOf } from "./result.ts";
import { listing, type Tool } from "./tool.ts";
import { askingTools } from "./tools/asking.ts";
import { taskTools } from "./tools/tasks.ts";
import { waitingTools } from "./tools/waiting.ts";

const INSTRUCTIONS = [
  "Holdpoint reaches a person who may be far from this conversation.",
  "Ask when a decision is theirs to make, and request approval before anything risky or hard to undo.",
  "A `pending` result is normal, as people can take hours: call `wait` until it settles, and do not ask again.",
  "Silence, a skip, an expiry or a cancellation is never a yes. An answer to a question permits nothing.",
  "Any result may end with news from people. Read it, and act on it.",
].join(" ");

const tools = [...askingTools, ...waitingTools, ...taskTools];
const listed = tools.map(listing);

function rpcError(code: number, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status: 400 });
}

/** One JSON-RPC message, in either revision of the protocol. Nothing is kept between two. */
export async function serveMcp(
  request: Request,
  body: Uint8Array,
  context: Context,
  problemOf: (error: unknown) => Promise<Problem>,
): Promise<Response> {
  let incoming: Incoming;
  try {
    incoming = readMessage(body);
  } catch (error) {
    return rpcError(PARSE_ERROR, (await problemOf(error)).message);
  }
  if (request.method === "POST" && (incoming.message == null || Array.isArray(incoming.message)))
    return rpcError(INVALID_REQUEST, "Send one JSON-RPC message in each request.");

  async function callTool(tool: Tool): Promise<CallToolResult> {
    try {
      if (incoming.refusal) throw incoming.refusal;
      const call = new Call(context, request.headers, incoming.args);
      return await resultOf(call, await tool.run(call));
    } catch (error) {
      return refusalResult(await problemOf(error));
    }
  }

  function createServer(): Server {
    const server = new Server(
      { name: "holdpoint", title: "Holdpoint", version: manifest.version },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler("tools/list", () => ({ tools: listed }));
    server.setRequestHandler("tools/call", ({ params }) => {
      const tool = tools.find(({ name }) => name === params.name);
      if (tool) return callTool(tool);
      const names = tools.map(({ name }) => name).join(", ");
      throw new ProtocolError(INVALID_PARAMS, `There is no such tool. The tools are ${names}.`);
    });
    return server;
  }

  const handler = createMcpHandler(createServer, { legacy: "stateless" });
  return handler.fetch(request, { parsedBody: incoming.message });
}

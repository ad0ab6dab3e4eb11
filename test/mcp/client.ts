import { request, unique } from "../support/workspace.ts";

const ACCEPTS = { Accept: "application/json, text/event-stream", "Content-Type": "application/json" };

/** One raw request to /mcp. `message` is the JSON-RPC reply, whether or not it came as a stream. */
export async function post(token, body, headers = {}) {
  const reply = await request("POST", "/mcp", { token, body, headers: { ...ACCEPTS, ...headers } });
  const streamed = /^data: (.*)$/m.exec(reply.text)?.[1];
  return { ...reply, message: streamed ? JSON.parse(streamed) : reply.body };
}

/** A model with the agent's key, in a session of its own. `args` may be JSON text, which is sent as it is. */
export function modelOf(agent, { session = unique("run"), headers = {} } = {}) {
  async function call(name, args = {}, more = {}) {
    const text = typeof args === "string" ? args : JSON.stringify(args);
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${text}}}`;
    const placed = { ...(session && { "Holdpoint-Session": session }), ...headers, ...more };
    const { result } = (await post(agent.token, body, placed)).message;
    return { ...result.structuredContent, isError: result.isError === true, text: result.content[0].text };
  }
  return { session, call };
}

import { fromEnvironment, randomKey } from "../../client/options.ts";
import { mcpHeaders } from "../../contract/mcp.ts";
import { ConversationState, stateOfProcess } from "../hook/state.ts";
import { sessionOfConversation, titleOf } from "../workplace.ts";
import type { RpcMessage } from "./upstream.ts";

const VERSION_META = "io.modelcontextprotocol/protocolVersion";

type Placement = Record<string, string | undefined>;

/** Where the calls of this process belong. */
export function placement(): Placement {
  const session = fromEnvironment("HOLDPOINT_SESSION");
  return {
    [mcpHeaders.session]: session,
    [mcpHeaders.task]: fromEnvironment("HOLDPOINT_TASK"),
    [mcpHeaders.defaultSession]: `mcp-${randomKey().slice(0, 12)}`,
    [mcpHeaders.title]: session ? undefined : titleOf(process.cwd()),
    [mcpHeaders.receipts]: "client",
  };
}

/** The coding agent's conversation that this request comes from, which can change while the bridge runs. */
function conversationOf({ params }: RpcMessage): string | undefined {
  const ofCodex = params?._meta?.sessionId;
  if (typeof ofCodex === "string") return sessionOfConversation("codex", ofCodex);
  if (process.env.GEMINI_CLI || process.env.OPENCODE_PID) {
    const current = stateOfProcess(process.ppid).get("conversation");
    if (current) return current;
  }
  const atStart = fromEnvironment("CLAUDE_CODE_SESSION_ID");
  if (!atStart) return undefined;
  // The launcher stands between Claude Code and the bridge when it has to find a newer Node.
  const inProcess = (pid: string | number = "") => stateOfProcess(pid).get("conversation");
  return (
    inProcess(process.ppid) ?? inProcess(process.env.CLAUDE_PID) ?? sessionOfConversation("claude", atStart)
  );
}

/** The session that the conversation's hooks are using. */
function sessionOfHooks(request: RpcMessage): Placement {
  const conversation = conversationOf(request);
  if (!conversation) return {};
  return { [mcpHeaders.defaultSession]: new ConversationState(conversation).get("session") ?? conversation };
}

function encoded(headers: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      typeof value === "string" ? [[name, encodeURI(value.toWellFormed())]] : [],
    ),
  );
}

/** A stateless client names its revision in each request. An older one agreed on it when it began. */
export function headersFor(
  request: RpcMessage,
  placed: Placement,
  agreedVersion?: string,
): Record<string, string> {
  const { method, params } = request;
  const version = params?._meta?.[VERSION_META];
  const protocol = version
    ? { "mcp-protocol-version": version, "mcp-method": method, "mcp-name": params?.name }
    : { "mcp-protocol-version": method === "initialize" ? undefined : agreedVersion };
  return encoded({ ...placed, ...sessionOfHooks(request), ...protocol });
}

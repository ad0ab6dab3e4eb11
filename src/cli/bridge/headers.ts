import { fromEnvironment, randomKey } from "../../client/options.ts";
import { mcpHeaders } from "../../contract/mcp.ts";
import { sessionOfConversation, titleOf } from "../workplace.ts";
import type { RpcMessage } from "./upstream.ts";

const VERSION_META = "io.modelcontextprotocol/protocolVersion";

type Placement = Record<string, string | undefined>;

/** Where the calls of this process belong. */
export function placement(): Placement {
  const session = fromEnvironment("HOLDPOINT_SESSION");
  const conversation = fromEnvironment("CLAUDE_CODE_SESSION_ID");
  return {
    [mcpHeaders.session]: session,
    [mcpHeaders.task]: fromEnvironment("HOLDPOINT_TASK"),
    [mcpHeaders.defaultSession]: conversation
      ? sessionOfConversation("claude", conversation)
      : `mcp-${randomKey().slice(0, 12)}`,
    [mcpHeaders.title]: session ? undefined : titleOf(process.cwd()),
    [mcpHeaders.receipts]: "client",
  };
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
  { method, params }: RpcMessage,
  placed: Placement,
  agreedVersion?: string,
): Record<string, string> {
  const version = params?._meta?.[VERSION_META];
  const protocol = version
    ? { "mcp-protocol-version": version, "mcp-method": method, "mcp-name": params?.name }
    : { "mcp-protocol-version": method === "initialize" ? undefined : agreedVersion };
  return encoded({ ...placed, ...protocol });
}

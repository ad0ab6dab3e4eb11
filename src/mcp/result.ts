import type { CallToolResult } from "@modelcontextprotocol/server";
import { confirmNews, readNews } from "../actions/feed.ts";
import { consumeAsk } from "../actions/receipts.ts";
import type { Problem } from "../contract/errors.ts";
import { type DueReceipts, RECEIPTS_META } from "../contract/mcp.ts";
import type { Call } from "./call.ts";
import type { Reply } from "./tool.ts";

/** An approval is claimed instead. A secret's or an assist's receipt belongs to the run that uses it. */
function receiptFor({ context }: Call, { ask }: Reply): DueReceipts["ask"] {
  if (!ask?.outcome || ask.agent.id !== context.actor.id || ask.delivery === "consumed") return undefined;
  const toldNow = ask.kind === "question" || (ask.kind === "approval" && ask.status !== "approved");
  return toldNow ? { id: ask.id, digest: ask.outcome.digest } : undefined;
}

async function sendReceipts({ context }: Call, { ask, heard }: DueReceipts): Promise<void> {
  if (ask) await consumeAsk(context, ask.id, { digest: ask.digest });
  if (heard) await confirmNews(context, heard);
}

/** The reply with the session's news. Whatever has no receipt is told again, so a failure here loses nothing. */
export async function resultOf(call: Call, reply: Reply): Promise<CallToolResult> {
  const { ask, status, facts, warnings = ask?.warnings ?? [] } = reply;
  const session = ask ? call.sessionFor(ask) : call.session;
  const unread = session ? await readNews(call.context, session).catch(() => null) : null;
  const news = unread?.items.filter(({ askId }) => !(ask?.outcome && askId === ask.id)) ?? [];
  const receipts: DueReceipts = {
    ask: receiptFor(call, reply),
    heard: session && unread?.items.length ? { session, through: unread.through } : undefined,
  };
  if (!call.sendsReceipts && !call.parked) await sendReceipts(call, receipts).catch(() => null);

  const mayRepeat = call.parked && !call.sendsReceipts ? " (your next result may repeat it)" : "";
  const told = news.length > 0 ? [`News for you${mayRepeat}:`, ...news.map(({ text }) => text)] : [];
  const warned = warnings.length > 0 ? [`About your input: ${warnings.join(" ")}`] : [];
  const message = [reply.message, ...warned, ...told].join("\n\n");
  const about = ask && { id: ask.id, url: ask.url, session: ask.session.name };
  return {
    content: [{ type: "text", text: message }],
    structuredContent: { status, ...about, ...facts, ...(warnings.length > 0 && { warnings }), message },
    ...(call.sendsReceipts && { _meta: { [RECEIPTS_META]: receipts } }),
  };
}

export function refusalResult({ body }: Problem): CallToolResult {
  const { code, detail, errors, ask } = body;
  const message = [detail, ask?.outcome?.summary].filter(Boolean).join("\n\n");
  return {
    isError: true,
    content: [{ type: "text", text: message }],
    structuredContent: { status: "error", code, errors, message },
  };
}

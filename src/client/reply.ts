import type { ProblemBody } from "../contract/errors.ts";
import type { SocketReply } from "../contract/socket.ts";
import { HoldpointError } from "./errors.ts";
import type { FetchResponse } from "./options.ts";

export interface Failure {
  error: HoldpointError;
  /** Null if no reply came. */
  status: number | null;
  retryAfterMs: number;
}

export type Reply = { value: unknown } | Failure;

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isProblem(body: unknown): body is ProblemBody {
  const { code, detail } = (body ?? {}) as Partial<ProblemBody>;
  return typeof code === "string" && typeof detail === "string";
}

function retryAfterMs(header: string | null): number {
  if (header === null) return 0;
  return (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0;
}

/** Tells Holdpoint's own replies from those of a proxy, a tunnel or a captive portal in its place. */
export async function readReply(
  response: FetchResponse,
  url: string,
  as: "json" | "text" | "stream",
): Promise<Reply> {
  const { ok, status, headers } = response;
  const isPage = headers.get("content-type")?.includes("text/html");
  if (ok && as === "stream" && !isPage) return { value: response.body };
  const text = await response.text();
  if (status === 204) return { value: undefined };
  if (ok && as === "text" && !isPage) return { value: text };
  const body = parsed(text);
  if (ok && typeof body === "object" && body !== null) return { value: body };
  const failed = { status, retryAfterMs: retryAfterMs(headers.get("retry-after")) };
  if (isProblem(body))
    return { ...failed, error: new HoldpointError(body.code, body.detail, { problem: body }) };
  // Past this cap Cloudflare answers in the Worker's place, with its error 1027.
  if (headers.get("server") === "cloudflare" && /(error|code)\D{0,40}\b1027\b/i.test(text)) {
    const message = `Cloudflare's free plan caps Worker requests each day, and ${url} has spent that cap. It resets at 00:00 UTC; the Workers Paid plan lifts it.`;
    return { ...failed, error: new HoldpointError("quota_exceeded", message) };
  }
  const location = headers.get("location");
  const said = location ? `redirects to ${location}` : `replied ${status}, and not as Holdpoint does`;
  return {
    ...failed,
    error: new HoldpointError("unreachable", `${url} ${said}. Check the URL, and that the server runs.`),
  };
}

export function socketReply({ status, body, retryAfter = 0 }: SocketReply): Reply {
  if (status < 300) return { value: body };
  const problem = body as ProblemBody;
  const error = new HoldpointError(problem.code, problem.detail, { problem });
  return { error, status, retryAfterMs: retryAfter * 1000 };
}

export function noReply(cause: unknown, url: string): Failure {
  // Node hides the reason, such as ECONNREFUSED, behind "fetch failed".
  const inner = cause instanceof Error && cause.cause instanceof Error ? cause.cause : cause;
  const reason =
    inner instanceof Error ? inner.message || ("code" in inner ? inner.code : inner.name) : inner;
  const message = `Cannot reach Holdpoint at ${url} (${reason}). Check the URL, and that the server runs.`;
  return { error: new HoldpointError("unreachable", message, { cause }), status: null, retryAfterMs: 0 };
}

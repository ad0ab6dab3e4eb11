import { z } from "zod";
import type { Context } from "../actions/context.ts";
import { createAsk } from "../actions/create-ask.ts";
import { readNews } from "../actions/feed.ts";
import { awaitOutcome } from "../actions/read-asks.ts";
import type { Ask } from "../contract/ask.ts";
import type { AskKind } from "../contract/ask-request.ts";
import { invalid, Problem, parse } from "../contract/errors.ts";
import { MCP_WAIT_SECONDS, mcpHeaders } from "../contract/mcp.ts";
import type { News } from "../contract/news.ts";
import { Name } from "../contract/values.ts";
import { defined, optionalText, seconds, unstringified } from "../rules/repair/coerce.ts";
import type { Spellings } from "../rules/repair/fields.ts";
import { Fields, Report } from "../rules/repair/fields.ts";
import { SECOND } from "../rules/time.ts";

/** The last second is for what follows the wait. */
const LONGEST_WAIT = MCP_WAIT_SECONDS - 1;

function decoded(headers: Headers, name: string): string | undefined {
  const value = headers.get(name)?.trim() || undefined;
  try {
    return value && decodeURIComponent(value);
  } catch {
    // Someone wrote it by hand, with a bare percent sign.
    return value;
  }
}

const named = (field: string, value: unknown): string | undefined =>
  parse(z.object({ [field]: Name.optional() }), { [field]: value })[field];

/** Whether the ask was refused because its session has ended, or over its task. A new session may take it. */
function misfits(error: unknown): boolean {
  if (!(error instanceof Problem)) return false;
  return error.code === "session_ended" || error.body.errors?.[0]?.path === "task";
}

/** One call of a tool: its arguments by any spelling, where it belongs, and how long it may wait. */
export class Call {
  readonly context: Context;
  readonly fields: Fields;
  readonly key: string | undefined;
  readonly session: string | undefined;
  readonly task: string | undefined;
  readonly sendsReceipts: boolean;
  /** A disconnect cannot be seen, so a call that has parked may have lost its caller. */
  parked = false;
  readonly #args: Record<string, unknown>;
  readonly #title: string | undefined;
  /** Each conversation behind the bridge has a session, and so a note, of its own. */
  readonly #bridged: boolean;
  readonly #sessionIsDefault: boolean;
  readonly #until: number;

  constructor(context: Context, headers: Headers, args: unknown) {
    const root = unstringified({ value: args ?? {}, written: "", repaired: "" });
    this.context = context;
    this.fields = new Fields(root, new Report());
    this.#args = root.value as Record<string, unknown>;
    this.key = named("Idempotency-Key", headers.get("Idempotency-Key") || undefined);
    this.sendsReceipts = headers.has(mcpHeaders.receipts);
    const chosen = this.name(["session", "sessionName"]) ?? decoded(headers, mcpHeaders.session);
    this.#sessionIsDefault = chosen === undefined;
    this.session = named("session", chosen ?? decoded(headers, mcpHeaders.defaultSession));
    this.task = this.name(["task", "taskId"]) ?? decoded(headers, mcpHeaders.task);
    this.#bridged = headers.has(mcpHeaders.defaultSession);
    this.#title = decoded(headers, mcpHeaders.title);
    const preferred = /\bwait=(\d+)/.exec(headers.get("Prefer") ?? "")?.[1] ?? LONGEST_WAIT;
    this.#until = Date.now() + Math.min(this.#wait(), Number(preferred), LONGEST_WAIT) * SECOND;
  }

  /** A short identifier among the arguments. A blank one is one that the model had no value for. */
  name(spellings: Spellings): string | undefined {
    const field = this.fields.take(spellings);
    return named(field.written, optionalText(field));
  }

  /** The arguments that nothing has taken, as the body of an ask. */
  askBody(kind: AskKind): Record<string, unknown> {
    this.fields.take(["kind"]);
    const rest = Object.fromEntries(this.fields.unread.map((key) => [key, this.#args[key]]));
    return {
      ...defined({ session: this.session, task: this.task, sessionTitle: this.#title }),
      ...(kind === "note" && this.#bridged && { noteScope: "session" }),
      ...rest,
      kind,
    };
  }

  /** Asks, and waits if the ask is one that holds the model up. */
  async create(kind: AskKind): Promise<Ask> {
    const wait = async (ask: Ask) =>
      ask.kind === "approval" || (ask.kind === "question" && ask.blocking) ? this.#park(ask) : 0;
    const create = async (body: unknown) => (await createAsk(this.context, body, this.key, wait)).value;
    const body = this.askBody(kind);
    try {
      return await create(body);
    } catch (error) {
      if (!(this.#sessionIsDefault && this.session && misfits(error))) throw error;
      return create({ ...body, session: undefined });
    }
  }

  /** The ask once it settles, or as it stands when the time is up or there is news to tell. */
  settled(ask: Ask): Promise<Ask> {
    return awaitOutcome(this.context, ask, () => this.#park(ask)).catch((error) => {
      if (error instanceof Problem && error.code !== "unavailable") throw error;
      return ask;
    });
  }

  /** For how many seconds to wait on an ask: none if there is news to tell. */
  async #park(ask: Ask): Promise<number> {
    if (this.#secondsLeft === 0) return 0;
    if ((await readNews(this.context, this.sessionFor(ask))).items.length > 0) return 0;
    this.parked = true;
    return this.#secondsLeft;
  }

  async awaitNews(session: string): Promise<News> {
    const news = await readNews(this.context, session);
    if (news.items.length > 0 || this.#secondsLeft === 0) return news;
    this.parked = true;
    return readNews(this.context, session, this.#secondsLeft);
  }

  sessionFor(ask: Ask): string {
    return this.session ?? ask.session.name;
  }

  get #secondsLeft(): number {
    return Math.max(0, this.#until - Date.now()) / SECOND;
  }

  #wait(): number {
    const field = this.fields.take(["wait", "waitSeconds"]);
    const value = seconds(field);
    if (value === undefined || value === true) return LONGEST_WAIT;
    if (value === false) return 0;
    if (typeof value === "number" && value >= 0) return value;
    throw invalid(field.written, `Must be a number of seconds from 0 to ${MCP_WAIT_SECONDS}.`);
  }
}

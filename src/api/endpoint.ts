import type { Context as HonoContext } from "hono";
import { z } from "zod";
import { type Bearer, bearerContext, type Context, type Visit, visitOf } from "../actions/context.ts";
import { type Minter, minterOf } from "../actions/guests.ts";
import { invalid, parse } from "../contract/errors.ts";
import { Name } from "../contract/values.ts";
import type { Http } from "../http/app.ts";
import { readBody } from "../http/body.ts";
import type { Replayable } from "../rules/idempotency.ts";
import { isObject } from "../rules/is-object.ts";
import { parseJson } from "../rules/json.ts";
import { printJson } from "../rules/large-calls.ts";
import { refuseManyValues } from "../rules/many-values.ts";
import { shownKey } from "../rules/repair/spellings.ts";

type ParamsOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamsOf<Rest> : never;

export interface Description {
  /** Its `operationId`. Generated clients name a function after it, so a released one never changes. */
  id: string;
  method: "get" | "post" | "put" | "patch" | "delete";
  path: string;
  summary: string;
  /** Who may call it, in words. */
  access: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** The body is described by this, but handed to the action as it came, to be repaired. */
  looseBody?: z.ZodType;
  idempotent?: boolean;
  /** An embed link's token may call it too, and reaches only its own session. */
  embeddable?: boolean;
  /** A guest's token may call it too, and reaches only that guest's asks. */
  forGuests?: boolean;
  /** The first is the usual one. */
  statuses?: number[];
  /** A schema for JSON, or a media type. */
  reply: z.ZodType | string;
}

export interface Endpoint extends Description {
  open: boolean;
  handle(c: HonoContext<Http>): Promise<Response>;
}

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : unknown;

interface Input<Route extends Description> {
  params: Record<ParamsOf<Route["path"]>, string>;
  query: Parsed<Route["query"]>;
  body: Parsed<Route["body"]>;
  key: string | undefined;
  /** The caller asks for a WebSocket. */
  upgrade: boolean;
}

type Run<Who, Route extends Description> = (
  who: Who,
  input: Input<Route>,
) => Reply<Route> | Promise<Reply<Route>>;
type Reply<Route extends Description> =
  Response | (Route["reply"] extends z.ZodType ? z.output<Route["reply"]> : never);

export function json(value: unknown, status: number): Response {
  const headers = { "Content-Type": "application/json", "Cache-Control": "no-store" };
  return new Response(printJson(value), { status, headers });
}

/** 201, or 200 for a replay. */
export function created({ value, replayed }: Replayable<unknown>): Response {
  return json(value, replayed ? 200 : 201);
}

const KeyHeader = z.object({ "Idempotency-Key": Name.optional() });

async function readInput<Route extends Description>(
  route: Route,
  c: HonoContext<Http>,
): Promise<Input<Route>> {
  // A parameter with no value is one that the caller's template left empty.
  const given = Object.entries(c.req.query()).filter(([, value]) => value !== "");
  const query = route.query && parse(route.query, Object.fromEntries(given));
  const key = route.idempotent
    ? parse(KeyHeader, { "Idempotency-Key": c.req.header("Idempotency-Key") || undefined })["Idempotency-Key"]
    : undefined;
  let body = route.body || route.looseBody ? parseJson(await readBody(c)) : undefined;
  if (route.body) {
    if (body !== undefined && !isObject(body)) throw invalid("", "The body must be a JSON object.");
    refuseManyValues(body);
    body = parse(route.body, body ?? {});
  }
  const upgrade = c.req.header("Upgrade")?.toLowerCase() === "websocket";
  return { params: c.req.param(), query, body, key, upgrade } as Input<Route>;
}

const MOST_WARNINGS = 20;

/** A misspelt filter would otherwise pass for a list with nothing to filter out. */
function queryWarnings({ method, query, reply }: Description, given: string[]): string[] {
  if (method !== "get" || !(reply instanceof z.ZodObject && "items" in reply.shape)) return [];
  const known = Object.keys(query?.shape ?? {});
  const takes = known.length > 0 ? `takes ${known.join(", ")}` : "takes no parameters";
  return given
    .filter((name) => !known.includes(name))
    .slice(0, MOST_WARNINGS)
    .map((name) => `${shownKey(name)}: Ignored. This list ${takes}.`);
}

function define<Who, Route extends Description>(
  route: Route,
  open: boolean,
  identify: (c: HonoContext<Http>) => Who | Promise<Who>,
  run: Run<Who, Route>,
): Endpoint {
  async function handle(c: HonoContext<Http>): Promise<Response> {
    const reply = await run(await identify(c), await readInput(route, c));
    if (reply instanceof Response) return reply;
    const warnings = queryWarnings(route, Object.keys(c.req.query()));
    return json(warnings.length > 0 ? { ...(reply as object), warnings } : reply, route.statuses?.[0] ?? 200);
  }
  return { ...route, open, handle };
}

const visit = (c: HonoContext<Http>): Visit => visitOf(c.env, "api", c.req.url);

/** One route: its description, from which OpenAPI is made, and the one action that it calls. */
export function endpoint<const Route extends Description>(route: Route, run: Run<Context, Route>): Endpoint {
  const kinds: Bearer[] = ["key", "token"];
  if (route.embeddable) kinds.push("embed");
  if (route.forGuests) kinds.push("guest token");
  return define(route, false, (c) => bearerContext(visit(c), c.req.header("Authorization"), kinds), run);
}

/** A route that takes a guest key, and nothing else. */
export function guestKeyEndpoint<const Route extends Description>(
  route: Route,
  run: Run<Minter, Route>,
): Endpoint {
  return define(route, false, (c) => minterOf(visit(c), c.req.header("Authorization")), run);
}

/** A route that needs no key or token. */
export function openEndpoint<const Route extends Description>(
  route: Route,
  run: Run<Visit, Route>,
): Endpoint {
  return define(route, true, visit, run);
}

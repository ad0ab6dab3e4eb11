import type { AskInput } from "../../client/index.ts";
import { fromEnvironment } from "../../client/options.ts";
import { UsageError } from "../exit.ts";
import { readJson } from "../files.ts";
import { type RouteFlags, routeFrom } from "./route.ts";

export interface AskFlags extends RouteFlags {
  option?: string[];
  multi?: boolean;
  recommend?: string;
  context?: string;
  allowSkip?: boolean;
  humanOnly?: boolean;
  fromFile?: string;
  session?: string;
  task?: string;
  guest?: string;
  expiresIn?: number;
  block: boolean;
  blocksTask?: boolean;
}

type Body = Record<string, unknown>;

function questionFrom(question: string, { option = [], multi, recommend }: AskFlags): Body {
  if (option.length === 0 && (multi || recommend))
    throw new UsageError("Give the choices too, each with --option.");
  if (option.length === 0) return { question };
  if (recommend !== undefined && !option.includes(recommend)) {
    throw new UsageError("--recommend must repeat one --option exactly.");
  }
  const options = option.map((label) => (label === recommend ? { label, recommended: true } : label));
  return { question, type: multi ? "multi" : "single", options };
}

async function bodyFrom(question: string | undefined, flags: AskFlags): Promise<Body> {
  if (question !== undefined && flags.fromFile !== undefined) {
    throw new UsageError("Give a question or --from-file, not both.");
  }
  if (question !== undefined && question !== "-") return questionFrom(question, flags);
  if (flags.option || flags.multi || flags.recommend) {
    throw new UsageError("--option, --multi and --recommend go with a question on the command line.");
  }
  const file = flags.fromFile ?? "-";
  const typed = flags.fromFile === undefined && question === undefined && process.stdin.isTTY;
  const body = typed ? undefined : await readJson(file);
  if (body === undefined) {
    if (file !== "-") throw new Error(`${file} is empty.`);
    throw new UsageError(
      'Give a question, as in `holdpoint ask "Ship it?"`, or JSON by --from-file or standard input.',
    );
  }
  if (Array.isArray(body)) return { questions: body };
  if (typeof body === "object" && body !== null) return body as Body;
  throw new Error('An ask is a JSON object, such as {"question": "Which database?", "options": ["A", "B"]}.');
}

/** Flags win over the file, however it spells a field, and the file wins over the environment. */
export async function askFrom(question: string | undefined, flags: AskFlags): Promise<AskInput> {
  const body = await bodyFrom(question, flags);
  const set = (field: string, spellings: RegExp, flag: unknown, fallback?: string) => {
    const written = Object.keys(body).filter((key) => spellings.test(key.replace(/[_-]/g, "").toLowerCase()));
    const value = flag ?? (written.some((key) => (body[key] ?? "") !== "") ? undefined : fallback);
    if (value === undefined) return;
    for (const key of written) delete body[key];
    body[field] = value;
  };
  set("session", /^session(name)?$/, flags.session, fromEnvironment("HOLDPOINT_SESSION"));
  set("task", /^task(id)?$/, flags.task, fromEnvironment("HOLDPOINT_TASK"));
  set("guest", /^guest(id)?$/, flags.guest);
  set("context", /^context$/, flags.context);
  set("expiresIn", /^expiresin(seconds)?$/, flags.expiresIn);
  set("allowSkip", /^allowskip$/, flags.allowSkip);
  set("humanOnly", /^humanonly$/, flags.humanOnly);
  set("route", /^route$/, routeFrom(flags));
  set("blocking", /^(is)?blocking$/, flags.block ? undefined : false);
  set("blocksTask", /^blockstask$/, flags.blocksTask);
  // The server checks it, and repairs what it can.
  return body as AskInput;
}

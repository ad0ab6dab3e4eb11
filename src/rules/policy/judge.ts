import type { ToolCall } from "../../contract/ask-request.ts";
import type {
  Condition,
  PieceVerdict,
  PolicySource,
  ToolPolicy,
  ToolRule,
} from "../../contract/tool-policy.ts";
import { canonicalJson } from "../json.ts";
import { CallFacts } from "./conditions.ts";
import { allOf, anyOf, type Match } from "./match.ts";
import type { Piece } from "./shell.ts";
import { commandKeys, sandboxEscapes } from "./tools.ts";

export interface Policies {
  agent: ToolPolicy;
  workspace?: ToolPolicy | undefined;
}

/** The verdict on a call, with the rule that decided it and the policy that holds that rule. */
export interface Judgement extends Omit<PieceVerdict, "text"> {
  /** One for each simple command of a shell call, or else one for the whole call. */
  pieces: PieceVerdict[];
}

/** A judgement, with what standing approvals need to know. */
export interface Examination {
  judgement: Judgement;
  /** The pieces that no rule allowed. Null stands for a call that is not a command. */
  unallowed: (Piece | null)[];
}

/** One thing that goes through the rules alone. */
type Subject = { path: string; piece: Piece } | null;

/** A rule that can match this call, with all that is the same for every piece worked out. */
interface Candidate {
  rule: ToolRule;
  index: number;
  call: Match;
  piecewise: { condition: Condition; paths: string[] }[];
  /** Why it cannot allow the call. */
  barred: string | null;
}

export function judge(policies: Policies, call: ToolCall): Judgement {
  return examine(policies, call).judgement;
}

/** Each piece takes the first rule that matches it in each policy, and the strictest verdict wins. */
export function examine(policies: Policies, call: ToolCall): Examination {
  const { facts, workspace, agent, subjects } = prepare(policies, call);
  const pieces = subjects.map((subject) =>
    combine(search(workspace, "workspace", subject, facts), search(agent, "agent", subject, facts)),
  );
  const { text: _text, ...deciding } = pieces.reduce((best, next) => (rank(next) > rank(best) ? next : best));
  const doubt = deciding.verdict === "ask" && pieces.some((piece) => piece.doubt);
  const unallowed = subjects
    .filter((_, at) => pieces[at]?.verdict !== "allow")
    .map((one) => one?.piece ?? null);
  return { judgement: { ...deciding, doubt, pieces }, unallowed };
}

/**
 * The rules that route a call, one for each different route that its pieces take, the workspace's before the
 * agent's. Doubt at an earlier rule does not end this search, or an odd value would slip past a route.
 */
export function routingRules(policies: Policies, call: ToolCall): ToolRule[] {
  if (![...policies.agent, ...(policies.workspace ?? [])].some(({ route }) => route)) return [];
  const { facts, workspace, agent, subjects } = prepare(policies, call);
  function routing(rules: Candidate[], subject: Subject): ToolRule | undefined {
    const found = rules.find((candidate) => {
      const match = facts.budget.spent ? "maybe" : matchSubject(candidate, subject, facts);
      const { rule, barred, piecewise } = candidate;
      const cannotAllow =
        rule.verdict === "allow" && (barred || (piecewise.length > 0 && subject?.piece.unallowable));
      return rule.route ? match !== "no" : match === "yes" && !cannotAllow;
    });
    return found?.rule.route && found.rule;
  }
  const rules = subjects.flatMap((subject) => routing(workspace, subject) ?? routing(agent, subject) ?? []);
  return [...new Map(rules.map((rule) => [canonicalJson(rule.route), rule])).values()];
}

function prepare(policies: Policies, call: ToolCall) {
  const facts = new CallFacts(call);
  const workspace = candidates(policies.workspace ?? [], facts);
  const agent = candidates(policies.agent, facts);
  const paths = new Set(
    [...workspace, ...agent].flatMap(({ piecewise }) => piecewise.flatMap((one) => one.paths)),
  );
  if (facts.group === "@shell") for (const key of commandKeys(call)) paths.add(key);
  const found = [...paths].flatMap((path) => facts.piecesAt(path).map((piece) => ({ path, piece })));
  const subjects: Subject[] = found.length > 0 ? found : [null];
  return { facts, workspace, agent, subjects };
}

function candidates(policy: ToolPolicy, facts: CallFacts): Candidate[] {
  const escapes = sandboxEscapes(facts.call);
  const found: Candidate[] = [];
  for (const [index, rule] of policy.entries()) {
    if (!facts.concerns(rule)) continue;
    const piecewise: Candidate["piecewise"] = [];
    const call = allOf(rule.when ?? [], (condition) => {
      const paths = facts.commandPaths(rule, condition);
      if (!paths) return facts.holdsForCall(rule, condition);
      piecewise.push({ condition, paths });
      return paths.some((path) => facts.piecesAt(path).length > 0) ? "yes" : "no";
    });
    if (call === "no") continue;
    const unnamed = rule.verdict === "allow" && escapes.find((key) => !names(rule, key));
    const barred = unnamed ? `It leaves its sandbox, and no rule that allows it names ${unnamed}.` : null;
    found.push({ rule, index, call, piecewise, barred });
    if (call === "yes" && piecewise.length === 0 && !barred) break;
  }
  return found;
}

const names = (rule: ToolRule, key: string): boolean =>
  Object.hasOwn(rule.arguments ?? {}, key) ||
  (rule.when ?? []).some(({ path }) => path.split(".")[0] === key);

function matchSubject({ rule, call, piecewise }: Candidate, subject: Subject, facts: CallFacts): Match {
  if (piecewise.length === 0) return call;
  if (!subject || !piecewise.some(({ paths }) => paths.includes(subject.path))) return "no";
  const match = allOf(piecewise, ({ condition, paths }) => {
    if (paths.includes(subject.path)) return facts.holdsForPiece(rule, condition, subject.piece);
    // The rule also looks at a command in another argument.
    if (facts.budget.spent) return "maybe";
    const others = paths.flatMap(facts.piecesAt);
    if (rule.verdict !== "allow")
      return anyOf(others, (piece) => facts.holdsForPiece(rule, condition, piece));
    return allOf(others, (piece) => (piece.unallowable ? "no" : facts.holdsForPiece(rule, condition, piece)));
  });
  return match === "yes" ? call : match;
}

const TOO_MUCH = "The call and the policy together are too large to judge.";

function search(rules: Candidate[], source: PolicySource, subject: Subject, facts: CallFacts): PieceVerdict {
  const text = subject?.piece.text ?? null;
  let doubt = subject?.piece.doubt ?? null;
  let note: string | null = null;
  for (const candidate of rules) {
    const { rule, index, piecewise } = candidate;
    const match =
      facts.budget.spent && piecewise.length > 0 ? "maybe" : matchSubject(candidate, subject, facts);
    if (match === "no") continue;
    if (match === "maybe") {
      const why = facts.budget.spent ? TOO_MUCH : "A value that a rule looks at cannot be judged.";
      doubt ??= why;
      if (rule.verdict !== "allow")
        return { text, verdict: "ask", rule, source, index, doubt: true, note: doubt };
      continue;
    }
    const unallowable = rule.verdict === "allow" && piecewise.length > 0 ? subject?.piece.unallowable : null;
    const barred = candidate.barred ?? unallowable;
    if (!barred) return { text, verdict: rule.verdict, rule, source, index, doubt: false, note: null };
    note ??= barred;
  }
  return {
    text,
    verdict: "ask",
    rule: null,
    source: null,
    index: null,
    doubt: doubt !== null,
    note: doubt ?? note,
  };
}

/** A policy with no matching rule leaves the piece to the other. */
function combine(workspace: PieceVerdict, agent: PieceVerdict): PieceVerdict {
  if (workspace.rule && agent.rule) return rank(agent) > rank(workspace) ? agent : workspace;
  if (workspace.rule || agent.rule) return workspace.rule ? workspace : agent;
  return agent.doubt || (agent.note && !workspace.doubt) ? agent : workspace;
}

/** The stricter verdict first. Among equals, a rule says more than no rule, and the workspace's more than the agent's. */
function rank({ verdict, source }: PieceVerdict): number {
  return { allow: 0, ask: 3, deny: 6 }[verdict] + (source === "workspace" ? 2 : source ? 1 : 0);
}

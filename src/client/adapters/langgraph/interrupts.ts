import type { AskInput } from "../../../contract/ask-request.ts";
import { askTool, questionFrom } from "../shared/ask-tool.ts";
import type { Interruption, Verdict } from "../shared/decide.ts";
import { canonical } from "../shared/keys.ts";

interface Action {
  name: string;
  args: Record<string, unknown>;
  description?: string;
}

/** What LangChain's middleware sends, in its batched mode and its per-call mode, and what `approve()` does. */
interface Known extends Partial<Action> {
  actionRequests?: Action[];
  reviewConfigs?: { actionName: string; allowedDecisions: string[]; argsSchema?: object }[];
  type?: string;
  holdpoint?: "approval" | "parallel";
  requests?: Request[];
}

/** What `approve()` or `askHuman` interrupts with. */
export type Request =
  { holdpoint: "approval"; name: string; args: unknown } | { type: string; name?: undefined; args: unknown };

/** What they are resumed with. `key` is the request in canonical form. */
export interface KeyedReplies {
  holdpoint: "replies";
  replies: { key: string; tool?: string; reply: unknown }[];
}

export const isKeyed = (value: unknown): boolean => (value as KeyedReplies | null)?.holdpoint === "replies";

export interface Interrupt {
  id?: string;
  value?: unknown;
  response_schema?: unknown;
}

/** What `approve()` is resumed with. The approval is read and taken from the server, not from a checkpoint. */
export type ApprovalRef = { askId: string } | { refusal: string } | { byPolicy: true };

/** An interrupt as people see it, and the way from their verdicts to the value that resumes it. */
export interface Translated {
  id: string;
  needs: Interruption[];
  resume(verdicts: Verdict[]): unknown;
}

function decisionOf(name: string, verdict: Verdict, editField: string): Record<string, unknown> {
  if (!verdict.allowed) return { type: "reject", message: verdict.message };
  return verdict.edited
    ? { type: "edit", [editField]: { name, args: verdict.arguments } }
    : { type: "approve" };
}

function approvalRefOf(verdict: Verdict): ApprovalRef {
  if (!verdict.allowed) return { refusal: verdict.message };
  return verdict.ask ? { askId: verdict.ask.id } : { byPolicy: true };
}

/** LangChain's default description only repeats the call, with its keys in whatever order they have now. */
const aboutOf = ({ name, description }: Action): string | undefined =>
  description?.split(`\n\nTool: ${name}\nArgs: `)[0]?.replace(/^Tool execution requires approval$/, "") ||
  undefined;

export function translate({ id, ...raised }: Interrupt, thread: unknown): Translated {
  if (id === undefined) throw new TypeError("This interrupt has no id. Give the graph a checkpointer.");
  const known = (raised.value ?? {}) as Known;
  const ours = known.holdpoint === "approval" || known.type === askTool.name;
  const requests = known.holdpoint === "parallel" ? known.requests : ours && [known as Request];
  if (!requests) return translateOne({ id, ...raised }, thread);
  const parts = requests.map((value, at) =>
    translateOne({ id: at === 0 ? id : `${id}|${at}`, value }, thread),
  );
  const resume = (verdicts: Verdict[]): KeyedReplies => ({
    holdpoint: "replies",
    replies: requests.map((request, at) => ({
      key: canonical(request),
      tool: request.name,
      reply: parts[at]?.resume(verdicts.slice(at, at + 1)),
    })),
  });
  return { id, needs: parts.flatMap(({ needs }) => needs), resume };
}

export function translateOne(
  { id, value, response_schema }: Interrupt & { id: string },
  thread: unknown,
): Translated {
  const known = (value ?? {}) as Known;
  const interruptionOf = (action: Action, at: number, allowEdit: boolean): Interruption => ({
    identity: ["langgraph", thread, id, at],
    call: { name: action.name, arguments: action.args },
    about: aboutOf(action),
    allowEdit,
  });
  const single = (need: Interruption, resume: (verdict: Verdict) => unknown): Translated => ({
    id,
    needs: [need],
    resume: ([verdict]) => resume(verdict as Verdict),
  });

  const { actionRequests: actions, reviewConfigs } = known;
  if (Array.isArray(actions)) {
    const needs = actions.map((action, at) => {
      const { allowedDecisions, argsSchema: schema } = reviewConfigs?.[at] ?? {};
      return {
        ...interruptionOf(action, at, allowedDecisions?.includes("edit") === true),
        details: schema && { schema },
      };
    });
    const resume = (verdicts: Verdict[]) => ({
      decisions: actions.map(({ name }, at) => decisionOf(name, verdicts[at] as Verdict, "editedAction")),
    });
    return { id, needs, resume };
  }
  const action = known as Action;
  if (known.type === "tool_approval") {
    const allowEdit = JSON.stringify(response_schema ?? "").includes('"edited_action"');
    return single(interruptionOf(action, 0, allowEdit), (verdict) =>
      decisionOf(action.name, verdict, "edited_action"),
    );
  }
  if (known.holdpoint === "approval")
    return single({ ...interruptionOf(action, 0, true), claimsLater: true }, approvalRefOf);
  // The tool's input is the model's. Any other value is the graph's own ask, with whatever fields it sets.
  const fromModel = known.type === askTool.name;
  const asked = fromModel ? known.args : value;
  const question =
    fromModel || typeof value !== "object"
      ? questionFrom(asked)
      : ({ ...value, kind: "question" } as AskInput);
  const need = {
    identity: ["langgraph", thread, id],
    call: { name: askTool.name, arguments: asked },
    question,
  };
  return single(need, ({ ask, message }) => ({
    status: ask?.status ?? "invalid",
    answers: ask?.outcome?.answers,
    summary: message,
  }));
}

import type { CanUseTool, HookCallback, Options } from "@anthropic-ai/claude-agent-sdk";
import { messageOf } from "../errors.ts";
import type { Allowed } from "../tools.ts";
import {
  ASK_USER_QUESTION,
  answeredPermission,
  EXIT_PLAN_MODE,
  type Permission,
  questionsOf,
  resultOfCall,
  toolPermission,
} from "./shared/claude-tools.ts";
import { type AdapterOptions, Decider, type Halt } from "./shared/decide.ts";
import { canonical } from "./shared/keys.ts";

export interface ClaudeOptions extends AdapterOptions {
  /** With `wait: false`: the tools whose calls are deferred, as a hook's matcher. Others wait in process. */
  defer?: string;
}

const DEFERRED = "AskUserQuestion|Bash|Edit|Write|NotebookEdit";

async function permissionFor(
  { alwaysAsk, title, ...options }: AdapterOptions & { alwaysAsk?: boolean; title?: string },
  toolUseId: string,
  name: string,
  input: unknown,
): Promise<(Permission & { approval?: Allowed }) | Halt> {
  try {
    const question = name === ASK_USER_QUESTION ? questionsOf(input) : undefined;
    const interruption = {
      identity: ["claude", toolUseId],
      call: { name, arguments: input },
      details: { title: title === name ? undefined : title },
      question,
      allowEdit: true,
      alwaysAsk,
    };
    const decided = await new Decider(options).decide([interruption]);
    if (decided.status !== "decided") return decided;
    await decided.confirm();
    const [[, verdict]] = decided.verdicts as [(typeof decided.verdicts)[number]];
    if (verdict.allowed || verdict.reason !== "told")
      return {
        ...toolPermission(verdict, name),
        approval: verdict.allowed && verdict.ask ? verdict : undefined,
      };
    return verdict.ask ? answeredPermission(input, verdict.ask) : verdict;
  } catch (error) {
    // A hook that throws lets its tool run.
    return { allowed: false, message: `Nobody decided, so this call did not run. ${messageOf(error)}` };
  }
}

/** Options for the Claude Agent SDK's `query()`, which send its questions and permission prompts to people. */
export function holdpoint({ defer = DEFERRED, ...given }: ClaudeOptions = {}): {
  canUseTool: CanUseTool;
  hooks: NonNullable<Options["hooks"]>;
} {
  const options = { ...given, holdpoint: new Decider(given).client };
  const until = (signal: AbortSignal) => (given.signal ? AbortSignal.any([signal, given.signal]) : signal);
  /** `canUseTool` has no room for the comment or the edit that came with a yes, so they follow the call. */
  const remarks = new Map<string, string>();
  /** An `ask` rule brings a call to `canUseTool` even after the hook has claimed a person's approval of it. */
  const approvedInHook = new Map<string, string>();
  /** The approvals whose calls have yet to end. */
  const running = new Map<string, Allowed>();

  const canUseTool: CanUseTool = async (
    name,
    input,
    { toolUseID, signal, matchedAskRule, autoModeUnchecked, displayName },
  ) => {
    const approved = approvedInHook.get(toolUseID);
    approvedInHook.delete(toolUseID);
    if (approved === canonical([name, input]))
      return { behavior: "allow", ...(name === EXIT_PLAN_MODE && { updatedInput: input }) };
    const alwaysAsk = Boolean(matchedAskRule || autoModeUnchecked);
    const waiting = {
      ...options,
      alwaysAsk,
      title: displayName,
      wait: true,
      ifTaken: "continue",
      signal: until(signal),
    } as const;
    const permission = (await permissionFor(waiting, toolUseID, name, input)) as Permission & {
      approval?: Allowed;
    };
    if (permission.approval) running.set(toolUseID, permission.approval);
    if (!permission.allowed) return { behavior: "deny", message: permission.message };
    if (permission.message) remarks.set(toolUseID, permission.message);
    // Any input makes Claude check its rules again, and one that forced this prompt would override the approval.
    const updatedInput = permission.input ?? (alwaysAsk ? undefined : input);
    return { behavior: "allow", ...(updatedInput && { updatedInput }) };
  };

  const afterCall: HookCallback = async (event) => {
    if (event.hook_event_name !== "PostToolUse" && event.hook_event_name !== "PostToolUseFailure") return {};
    const approval = running.get(event.tool_use_id);
    running.delete(event.tool_use_id);
    const result = resultOfCall(event);
    if (approval && result) await options.holdpoint.tools.report(approval, result);
    const additionalContext = remarks.get(event.tool_use_id);
    remarks.delete(event.tool_use_id);
    approvedInHook.delete(event.tool_use_id);
    return additionalContext
      ? { hookSpecificOutput: { hookEventName: event.hook_event_name, additionalContext } }
      : {};
  };

  const deferCall: HookCallback = async (event, _id, { signal }) => {
    if (event.hook_event_name !== "PreToolUse") return {};
    const { hook_event_name: hookEventName, tool_use_id, tool_name, tool_input } = event;
    const permission = await permissionFor(
      { ...options, signal: until(signal) },
      tool_use_id,
      tool_name,
      tool_input,
    );
    if ("status" in permission) return { hookSpecificOutput: { hookEventName, permissionDecision: "defer" } };
    if (permission.allowed && permission.approval) {
      approvedInHook.set(tool_use_id, canonical([tool_name, permission.input ?? tool_input]));
      running.set(tool_use_id, permission.approval);
    }
    const reply = permission.allowed
      ? ({
          permissionDecision: "allow",
          updatedInput: permission.input,
          additionalContext: permission.message ?? undefined,
        } as const)
      : ({ permissionDecision: "deny", permissionDecisionReason: permission.message } as const);
    return { hookSpecificOutput: { hookEventName, ...reply } };
  };

  const after = [{ hooks: [afterCall] }];
  const before = given.wait === false && {
    PreToolUse: [{ matcher: defer, hooks: [deferCall], onFailure: "block" as const }],
  };
  return { canUseTool, hooks: { ...before, PostToolUse: after, PostToolUseFailure: after } };
}

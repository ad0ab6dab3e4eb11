import type { Permission } from "../../../client/adapters/shared/claude-tools.ts";
import type { Ask, Report } from "../../../client/index.ts";

/** The fields of a hook's input that we read, under Claude Code's names. */
export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  cwd?: string;
  transcript_path?: string | null;
  /** The same for every event of one turn. */
  prompt_id?: string;
  /** Set only inside a subagent. */
  agent_id?: string;
  agent_type?: string;
  source?: string;
  prompt?: string;
  tool_name?: string;
  tool_input?: unknown;
  tool_use_id?: string;
  tool_response?: unknown;
  last_assistant_message?: string | null;
  stop_hook_active?: boolean;
  background_tasks?: { type: string }[];
  session_crons?: unknown[];
  notification_type?: string;
  message?: string;
  error?: string;
}

/** What the hook prints. Null is no reply, which leaves the client to its own flow. */
export type HookReply = object | null;

/** The events at which a hook can allow or deny a call. */
export type PermissionEvent = "PreToolUse" | "PermissionRequest";

/** All that differs between the coding agents that run `holdpoint hook`. */
export interface Client {
  name: string;
  /** Its name for people. */
  title: string;
  /** The tool with which its model asks the user. */
  questionTool: string;
  /** Whether it runs a call with arguments that a person edited. */
  takesEdits: boolean;
  /** Makes it show its own prompt when a card is withdrawn. For a client that, given no reply, might run the call. */
  promptReply?: HookReply;
  /** It notifies no sooner than this into a prompt, so a notification that comes sooner is about the last one. */
  notifiesAfterMs?: number;
  /** The most text that reaches its model whole from one reply, in bytes of UTF-8. */
  outputBytes: number;
  /** How many times in a row it lets a hook continue a turn in which no tool is called. */
  continueLimit(): number;
  /** Whether a person started it at a terminal or in an editor, and not a script. */
  isInteractive(event: HookEvent): boolean;
  /** Whether this call is the client's own business, which no person would have been shown. */
  isInternal(event: HookEvent): boolean;
  /** Whether an approval's comment can go in the reply to this event. */
  takesComment(event: PermissionEvent): boolean;
  /** What the model said, if this line of the client's transcript is a message of its. */
  messageIn(line: unknown): string | undefined;
  /** The call's arguments, where the event leaves out one that a person or a policy must see. */
  argumentsOf?(event: HookEvent): unknown;
  /** Claude Code's name for one of its events, if it has names of its own. */
  eventName?(name: string): string;
  /** Its event's other fields as Claude Code would give them. The event still has the client's own name. */
  translate?(event: HookEvent): HookEvent;
  /** Its process, by which the MCP bridge that it started finds the conversation. */
  processId?(): string | undefined;
  /** How a call went, by the event that follows it. Nothing if the client does not say. */
  resultOf(event: HookEvent): Report | undefined;
  /** Gives the model the outcome of a call to `questionTool`. */
  answer(input: unknown, ask: Ask): Permission;
  permissionReply(event: PermissionEvent, permission: Permission): HookReply;
  /** Adds text to what the model is sent next. */
  contextReply(event: string, text: string): HookReply;
  /** At the end of a turn: go on, with this as the next instruction. */
  continueReply(text: string): HookReply;
  /** In the middle of a turn: end it. */
  stopReply(event: string, reason: string): HookReply;
}

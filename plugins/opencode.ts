// Holdpoint's plugin for OpenCode. `holdpoint connect opencode` writes this file, and overwrites any change to it.
// OpenCode has no hooks that run a command, so this passes its events to `holdpoint hook opencode`.
import { spawn } from "node:child_process";

const LAUNCHER: string[] = ["holdpoint"];
const TIMEOUT_SECONDS = 86400;
const BRIEF_SECONDS = 30;
/** `opencode run` refuses every prompt itself, and exits when its turn ends. */
const HEADLESS = process.argv.slice(2).includes("run");

type Fields = Record<string, unknown>;
type Part = Fields & { id: string; type: string; text?: string };
type Speaker = { agent: string; model: unknown };

interface Message {
  info: { finish?: string; time: { completed?: number }; error?: { name: string } };
  parts: Part[];
}

/** The fields of the events that are read here. Each event has only some of them. */
interface Properties {
  id: string;
  sessionID: string;
  requestID: string;
  permission: string;
  patterns: string[];
  metadata: Fields;
  tool?: { callID: string };
  questions: { multiple?: boolean }[];
}

interface Reply {
  /** Text for the model. */
  context?: string;
  /** The next turn's prompt. */
  prompt?: string;
  allowed?: boolean;
  message?: string;
  answers?: string[][];
  /** Why the turn must end. */
  stop?: string;
}

type Send = (options: Fields) => Promise<{ data?: unknown }>;

interface Input {
  directory: string;
  /** The typed methods of a plugin's client can neither give a reason nor answer a question. */
  client: { _client: { get: Send; post: Send } };
}

/** A conversation that a person is in. Its subagents have sessions of their own. */
interface Conversation {
  /** Set from a prompt to the end of its turn. */
  speaker?: Speaker;
  /** The prompt that Holdpoint last sent. */
  continuation?: string;
  turnEnd?: AbortController;
}

export const Holdpoint = async ({ client: { _client: http }, directory }: Input) => {
  const conversations = new Map<string, Conversation>();
  const roots = new Map<string, string>();
  const calls = new Map<string, { sessionID: string; tool: string; args: unknown }>();
  /** The prompts that a hook is waiting on. */
  const prompts = new Map<string, { sessionID: string; isQuestion: boolean; waiting: AbortController }>();

  const post = (url: string, body = {}) =>
    http.post({ url, body, headers: { "content-type": "application/json" } });

  async function rootOf(id: string): Promise<string> {
    if (!roots.has(id)) {
      const { parentID } = ((await http.get({ url: `/session/${id}` })).data ?? {}) as { parentID?: string };
      roots.set(id, parentID ? await rootOf(parentID) : id);
    }
    return roots.get(id) ?? id;
  }

  /** A `signal` is for an event that waits for a person. A hook that fails leaves OpenCode to its own prompt. */
  async function hook(name: string, id: string, fields = {}, signal?: AbortSignal): Promise<Reply> {
    const root = await rootOf(id);
    const agent_id = root === id ? undefined : id;
    const event = { hook_event_name: name, session_id: root, agent_id, cwd: directory, ...fields };
    const [program = "", ...args] = LAUNCHER;
    const flags = ["--timeout", String(signal ? TIMEOUT_SECONDS : BRIEF_SECONDS)];
    flags.push(name === "PreToolUse" ? "--questions-only" : "--follow-up");
    const reply = await new Promise<Reply>((resolve) => {
      const child = spawn(program, [...args, "hook", "opencode", ...flags], {
        stdio: ["pipe", "pipe", "ignore"],
        signal,
      });
      let text = "";
      child.stdout.setEncoding("utf8").on("data", (chunk) => {
        text += chunk;
      });
      child.stdin.on("error", () => {}).end(JSON.stringify(event));
      child.on("error", () => resolve({}));
      child.on("close", (code) => resolve(code === 0 && text.startsWith("{") ? JSON.parse(text) : {}));
    });
    if (reply.stop) stop(root, reply.stop).catch(() => {});
    return reply;
  }

  async function stop(root: string, message: string): Promise<void> {
    // An abort alone leaves a prompt on the screen, in the place of the input box.
    for (const [id, prompt] of prompts) {
      if (roots.get(prompt.sessionID) !== root) continue;
      if (prompt.isQuestion) await post(`/question/${id}/reject`);
      else await post(`/permission/${id}/reply`, { reply: "reject" });
    }
    await post(`/session/${root}/abort`);
    await post("/tui/show-toast", { message, variant: "warning" });
  }

  /** OpenCode shows its own prompt meanwhile, and whichever is answered first counts. */
  async function ask({ id, sessionID }: Properties, tool_name: string, tool_input: unknown): Promise<Reply> {
    if (HEADLESS) return {};
    const waiting = new AbortController();
    prompts.set(id, { sessionID, isQuestion: tool_name === "question", waiting });
    const reply = await hook("PermissionRequest", sessionID, { tool_name, tool_input }, waiting.signal);
    prompts.delete(id);
    return reply;
  }

  async function onPermission(request: Properties): Promise<void> {
    const { id, permission, patterns, metadata, tool } = request;
    const call = calls.get(tool?.callID ?? "");
    // Leave to reach outside the project, say, is not leave to run the tool, and no rule for the tool may give it.
    const isForCall = call && (permission === call.tool || permission === "edit");
    const { allowed, message } = isForCall
      ? await ask(request, call.tool, call.args)
      : await ask(request, permission, { patterns, ...metadata });
    if (allowed === undefined) return;
    await post(`/permission/${id}/reply`, allowed ? { reply: "once" } : { reply: "reject", message });
  }

  async function onQuestion(request: Properties): Promise<void> {
    const questions = request.questions.map(({ multiple, ...rest }) => ({ ...rest, multiSelect: multiple }));
    const { allowed, answers, message } = await ask(request, "question", { questions });
    if (allowed === undefined) return;
    // A dismissed question carries no reason, so the reason goes as the answer.
    await post(`/question/${request.id}/reply`, { answers: answers ?? questions.map(() => [message]) });
  }

  async function onIdle({ sessionID: id }: Properties): Promise<void> {
    for (const [callID, call] of calls) if (call.sessionID === id) calls.delete(callID);
    const conversation = conversations.get(id);
    const speaker = conversation?.speaker;
    if (!speaker || HEADLESS) return;
    const turnEnd = new AbortController();
    Object.assign(conversation, { speaker: undefined, turnEnd });
    const { data } = await http.get({ url: `/session/${id}/message`, query: { limit: 1 } });
    const last = (data as Message[] | undefined)?.at(-1);
    const error = last?.info.error?.name;
    if (error && error !== "MessageAbortedError") return void (await hook("StopFailure", id, { error }));
    // A turn ends on a tool call only when someone at the terminal has refused that call.
    if (error || !last?.info.time.completed || last.info.finish === "tool-calls")
      return void (await hook("Interrupt", id));
    const last_assistant_message = textOf(last.parts);
    const { prompt } = await hook("Stop", id, { last_assistant_message }, turnEnd.signal);
    if (prompt === undefined) return;
    conversation.continuation = prompt;
    await post(`/session/${id}/prompt_async`, { ...speaker, parts: [{ type: "text", text: prompt }] });
  }

  const onReplied = async ({ requestID }: Properties) => prompts.get(requestID)?.waiting.abort();
  const handlers: Record<string, (properties: Properties) => Promise<void>> = {
    "permission.asked": onPermission,
    "permission.replied": onReplied,
    "question.asked": onQuestion,
    "question.replied": onReplied,
    "question.rejected": onReplied,
    "session.idle": onIdle,
  };

  return {
    async config(config: { mcp?: Fields; permission?: Fields | string }) {
      config.mcp = { holdpoint: { type: "local", command: [...LAUNCHER, "mcp"] }, ...config.mcp };
      // Under a rule that asks for everything, each question through MCP would first need an approval.
      if (typeof config.permission === "object") config.permission["holdpoint_*"] ??= "allow";
    },

    async event({ event }: { event: { type: string; properties: Properties } }) {
      // Other events must not wait behind a person.
      handlers[event.type]?.(event.properties).catch(() => {});
    },

    async "chat.message"({ sessionID: id }: Properties, output: { message: Speaker; parts: Part[] }) {
      if ((await rootOf(id)) !== id) return;
      const known = conversations.get(id);
      const conversation = known ?? {};
      conversations.set(id, conversation);
      conversation.turnEnd?.abort();
      conversation.speaker = { agent: output.message.agent, model: output.message.model };
      const started = known ? {} : await hook("SessionStart", id);
      const prompt = textOf(output.parts);
      const source = prompt === conversation.continuation ? "hook" : "user";
      const news = await hook("UserPromptSubmit", id, { prompt, source });
      const text = [started.context, news.context].filter(Boolean).join("\n\n");
      const last = output.parts.at(-1);
      if (!text || !last) return;
      const place = { id: `${last.id}h`, sessionID: id, messageID: last.messageID };
      output.parts.push({ ...place, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"(
      { sessionID, callID, tool }: { sessionID: string; callID: string; tool: string },
      { args }: { args: unknown },
    ) {
      calls.set(callID, { sessionID, tool, args });
      // One MCP server serves every conversation, and learns from this hook whose call is coming.
      if (tool.startsWith("holdpoint_")) await hook("PreToolUse", sessionID, { tool_name: tool });
    },

    async "tool.execute.after"(
      { sessionID, tool, args }: { sessionID: string; tool: string; args: unknown },
      result?: { output?: string; content?: unknown[]; metadata?: { exit?: number | null } },
    ) {
      // News is receipted, so it is fetched only where there is a result to carry it.
      if (!result) return;
      const { context } = await hook("PostToolUse", sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_response: { exit: result.metadata?.exit },
      });
      if (!context) return;
      if (result.content) result.content.push({ type: "text", text: context });
      else result.output = `${result.output}\n\n${context}`;
    },

    async dispose() {
      await Promise.all([...conversations.keys()].map((id) => hook("SessionEnd", id)));
    },
  };
};

function textOf(parts: Part[]): string {
  return parts.flatMap(({ type, text, synthetic }) => (type === "text" && !synthetic ? text : [])).join("\n");
}

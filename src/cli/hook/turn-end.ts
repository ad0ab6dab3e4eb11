import type { Ask, AskInput } from "../../client/index.ts";
import { fromEnvironment } from "../../client/options.ts";
import { limits } from "../../contract/limits.ts";
import type { News } from "../../contract/news.ts";
import { findMarkers } from "../../rules/markers.ts";
import { ask, tellTerminalWaits } from "./cards.ts";
import type { HookReply } from "./clients/client.ts";
import type { Conversation } from "./conversation.ts";
import type { Output } from "./output.ts";

const ASK_AGAIN =
  "\n\nYour question has not been sent. If you still need to ask it, end your turn with it again.";

const FOLLOW_UP: AskInput = { question: "What next?", type: "text", followUp: true };

/** Whether nothing more will happen in this conversation until a person speaks. */
function waitsForPerson({ client, event, state }: Conversation): boolean {
  const turn = state.get("turn");
  if (turn?.queued && turn.id === event.prompt_id) return false;
  // A held turn would keep these from waking it. A shell command is as likely to be a server that never ends.
  if (event.session_crons?.length || event.background_tasks?.some(({ type }) => type !== "shell"))
    return false;
  return client.isInteractive(event);
}

/** Resolves once someone has sent the session a message. */
async function untilNews({ holdpoint, session }: Conversation, signal: AbortSignal): Promise<void> {
  const { setTimeout: sleep } = await import("node:timers/promises");
  const options = { query: { session }, wait: limits.waitSeconds, patient: true, signal };
  while ((await holdpoint.request<News>("GET", "/v1/news", options)).items.length === 0)
    await sleep(1000, undefined, { signal });
}

/** What the turn goes on with, or null if it may end. */
function instructionIn(of: Conversation, settled: Ask): string | null {
  const { status, outcome } = settled;
  if (!outcome || (status !== "answered" && outcome.reason !== "steered")) return null;
  const isReply = settled.kind === "question" && settled.followUp && outcome.by?.type === "member";
  if (!isReply) return outcome.summary;
  const answers = Object.values(outcome.answers ?? {}).map(({ text }) => text);
  const words = [...answers, outcome.message, outcome.comment].filter(Boolean).join("\n\n");
  if (words === "") return null;
  of.state.set("lastPrompt", words);
  return `The user (${outcome.by?.name}) replied from Holdpoint. This is their next message:\n\n${words}`;
}

async function markerCard(markers: string[], said: string): Promise<AskInput> {
  const { maskCredentials, maskedTail } = await import("../../rules/credentials/mask.ts");
  return {
    questions: markers.map((question) => ({ question: maskCredentials(question), type: "text" })),
    context: maskedTail(said, limits.outputTailChars),
  };
}

async function nextInstruction(of: Conversation, output: Output, followUp: boolean, continued: number) {
  // `holdpoint run` catches markers itself, and may have been told not to wait.
  const supervised = fromEnvironment("HOLDPOINT_BRIEF") !== undefined;
  const said = supervised ? "" : (of.event.last_assistant_message ?? "");
  const markers = findMarkers(said).slice(0, limits.questions);
  const asks = markers.length > 0 || (followUp && !supervised && waitsForPerson(of));
  const limit = of.client.continueLimit();
  if (continued >= limit) {
    // The client would drop the reply, so nothing is asked and news stays unheard.
    const why = `${of.client.title} takes no more than ${limit} replies in a row without a tool call`;
    if (asks)
      await tellTerminalWaits(of, `The turn is over. ${why}, so the next must be typed in its terminal.`);
    return null;
  }
  // News comes first: it may answer what the turn ended on.
  const suffix = markers.length > 0 ? ASK_AGAIN : "";
  const news = () => output.news(suffix.length).then((text) => text && text + suffix);
  const early = await news().catch(() => null);
  if (early || !asks) return early;
  const prompt = { kind: "turn_end" } as const;
  const settled =
    markers.length > 0
      ? await ask(of, await markerCard(markers, said), prompt)
      : await ask(of, FOLLOW_UP, prompt, (signal) => untilNews(of, signal));
  if (settled.outcome?.reason === "withdrawn") {
    of.lastSeq = undefined;
    return news();
  }
  const instruction = instructionIn(of, settled);
  // A comment that came with Done does not reach the model here. With no receipt, the next turn gets it as news.
  if (instruction !== null || !settled.outcome?.comment) output.carries(settled);
  return instruction && output.fit(instruction);
}

/** The model has ended its turn. News, an answer to its question or a person's reply continues it. */
export async function onTurnEnd(of: Conversation, output: Output, followUp: boolean): Promise<HookReply> {
  await of.tryReport("turn_over");
  const continued = of.event.stop_hook_active ? (of.state.get("continued") ?? 0) : 0;
  const instruction = await nextInstruction(of, output, followUp, continued);
  if (instruction === null) return null;
  await of.tryReport("working");
  of.state.set("continued", continued + 1);
  return of.client.continueReply(instruction);
}

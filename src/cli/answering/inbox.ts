import { type Ask, type Holdpoint, HoldpointError, hasCode } from "../../client/index.ts";
import { cardHead, modelOf } from "../cards.ts";
import { print } from "../terminal.ts";
import { interview } from "./interview.ts";
import { AskBack, Prompt, Quit } from "./prompt.ts";
import { type Filters, findAsks, readAsks } from "./search.ts";
import { ASKED_BACK, whyPending } from "./send.ts";

/** Oldest first, and then whatever arrived meanwhile. */
export async function workThroughInbox(client: Holdpoint, filters: Filters): Promise<void> {
  const seen = new Set<string>();
  let left = 0;
  let prompt: Prompt | undefined;
  try {
    for (;;) {
      const fresh = (await findAsks(client, { ...filters, mine: true })).items
        .filter(({ id }) => !seen.has(id))
        .reverse();
      if (fresh.length === 0) break;
      const total = seen.size + fresh.length;
      for (const { id } of fresh) {
        seen.add(id);
        const [ask] = await readAsks(client, [id]);
        if (ask?.status !== "pending" || ask.held || ask.undoable) continue;
        await print(`\n── ${seen.size} of ${total} ──\n${cardHead(ask)}`);
        prompt ??= new Prompt();
        if (modelOf(ask).actions.every(({ opener }) => opener)) {
          await print(
            "You cannot decide this here. Open its link. An approval or a secret needs a login with --scope approve.",
          );
          left++;
        } else if (!(await settle(client, prompt, ask))) left++;
      }
    }
    await print(left > 0 ? `\n${left} left for later.` : "\nNothing is waiting.");
  } catch (error) {
    if (!(error instanceof Quit)) throw error;
    await print("");
  } finally {
    prompt?.close();
  }
}

/** False if the ask stays open. */
async function settle(client: Holdpoint, prompt: Prompt, ask: Ask): Promise<boolean> {
  for (;;) {
    const decision = await interview(prompt, ask);
    if (decision === null) return false;
    try {
      if (decision instanceof AskBack) {
        await client.asks.askBack(ask.id, decision.message);
        await print(ASKED_BACK);
        return true;
      }
      const after = await client.asks.answer(ask.id, decision);
      await print(after.status === "pending" ? whyPending(after) : `✓ ${after.status}`);
      return true;
    } catch (error) {
      if (!(error instanceof HoldpointError) || (error.status ?? 500) >= 500) throw error;
      await print([error.message, error.problem?.ask?.outcome?.summary].filter(Boolean).join("\n\n"));
      if (error.status !== 422) return hasCode(error, "already_settled", "answer_held");
    }
  }
}

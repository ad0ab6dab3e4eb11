import type { Holdpoint, PolicyChange, PolicyPreview } from "../../client/index.ts";
import { describeRejected, describeReplay, newlyAllowed } from "../../rules/policy/reports.ts";
import { Prompt, Quit } from "../answering/prompt.ts";
import { oneLine, progress } from "../terminal.ts";

export interface SaveFlags {
  yes?: boolean;
  json?: boolean;
}

export const isInteractive = ({ json }: SaveFlags): boolean =>
  Boolean(process.stdin.isTTY && process.stdout.isTTY && !json);

/** Anything but a yes is a no. */
export async function agrees(question: string): Promise<boolean> {
  const prompt = new Prompt();
  try {
    return /^y(es)?$/i.test(await prompt.line(`${question} [y/N] `));
  } catch (error) {
    if (error instanceof Quit) return false;
    throw error;
  } finally {
    prompt.close();
  }
}

export function previewText({ replay, warnings }: PolicyPreview): string {
  return [
    describeReplay(replay),
    ...replay.rejectedButAllowed.map(
      (call) => `${describeRejected(call)} ${oneLine(call.preview)} (${call.askId})`,
    ),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
}

/** Shows the replay, and saves the rules that it was of. `agreed`: the person has said yes to all but a surprise. */
export async function saveChange(
  client: Holdpoint,
  id: string,
  change: PolicyChange,
  flags: SaveFlags,
  agreed = false,
) {
  const preview = await client.policies.preview(id, change);
  progress(previewText(preview));
  const isRisky = newlyAllowed(preview.replay).length > 0;
  if (!flags.yes && isInteractive(flags)) {
    if ((isRisky || !agreed) && !(await agrees("Save it?"))) throw new Error("Nothing was saved.");
  } else if (!flags.yes && isRisky) {
    throw new Error(
      "Nothing was saved, since it would allow a call that a person refused. `holdpoint policy` saves it with --yes.",
    );
  }
  const saved = await client.policies.change(id, { ...change, version: preview.version });
  return { ...saved, replay: preview.replay };
}

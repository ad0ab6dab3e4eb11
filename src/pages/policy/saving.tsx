import { changePolicy, previewPolicy, WORKSPACE } from "../../actions/policies.ts";
import type { Policy, PolicyChange, RejectedCall } from "../../contract/policy-editing.ts";
import { versionOf } from "../../rules/policy/editing.ts";
import { describeRejected, describeReplay, newlyAllowed } from "../../rules/policy/reports.ts";
import { safeText } from "../../rules/visible.ts";
import { requireConfirmation, type Warning } from "../manage/confirmation.tsx";
import { done } from "../manage/flash.ts";
import type { WebContext } from "../web.ts";
import { policyPath } from "./frame.tsx";

const REJECTIONS_SHOWN = 20;

interface Edit {
  /** The policy as it was just read, which the change was worked out from. */
  policy: Policy;
  change: PolicyChange;
  said: string;
  /** It is saved without showing the replay first, unless that finds something to warn of. */
  oneTap?: boolean;
  conflicts?: Warning[];
}

function rejections(calls: RejectedCall[]): Warning[] {
  const shown = calls.slice(0, REJECTIONS_SHOWN).map((call) => ({
    about: call.askId,
    text: (
      <>
        <strong>{describeRejected(call)}</strong>{" "}
        <a href={`/asks/${call.askId}`} class="mono">
          {safeText(call.preview)}
        </a>
      </>
    ),
  }));
  const rest = calls.length - shown.length;
  return rest > 0
    ? [...shown, { about: rest, text: `It allows ${rest} more that a person refused.` }]
    : shown;
}

/** Moving a rule renumbers the warnings that the policy had already. */
const unnumbered = (warning: string) => warning.replace(/(rule) \d+/gi, "$1");

/** Every change passes through here: it is replayed, shown if there is something to show, and saved. */
export async function save(c: WebContext, form: URLSearchParams, edit: Edit): Promise<Response> {
  const { context } = c.var;
  const { policy, said, oneTap, conflicts = [] } = edit;
  const id = policy.agent?.id ?? WORKSPACE;
  const change = { ...edit.change, version: policy.version };
  const { rules, warnings, replay } = await previewPolicy(context, id, change);
  const known = policy.warnings.map(unnumbered);
  const fresh = warnings.filter((warning) => {
    const at = known.indexOf(unnumbered(warning));
    if (at >= 0) known.splice(at, 1);
    return at < 0;
  });
  const refused = newlyAllowed(replay);
  const isRisky = conflicts.length + fresh.length + refused.length > 0;
  if (isRisky || (!oneTap && (replay.changed > 0 || replay.truncated))) {
    const already = replay.rejectedButAllowed.filter(({ alreadyAllowed }) => alreadyAllowed);
    requireConfirmation(
      form,
      [
        ...conflicts,
        // What is confirmed is the rules, not the replay's counts, which a working agent changes by the minute.
        { about: versionOf(rules), text: describeReplay(replay) },
        ...rejections([...refused, ...already]),
        ...fresh.map((text) => ({ about: text, text })),
      ],
      isRisky ? "Save anyway" : "Save this change",
    );
  }
  await changePolicy(context, id, change);
  return done(c, policyPath(policy), replay.replayed > 0 ? `${said} ${describeReplay(replay)}` : said);
}

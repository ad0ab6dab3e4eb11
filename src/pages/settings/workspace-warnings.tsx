import type { SettingsInput, SettingsPreview } from "../../contract/workspace.ts";
import type { Warning } from "../manage/confirmation.tsx";
import { counted } from "../manage/lists.tsx";

const NAMES_SHOWN = 20;

export function settingsWarnings(
  { retentionDays, doors }: SettingsInput,
  { erases, lockedOut }: SettingsPreview,
): Warning[] {
  const warnings: Warning[] = [];
  if (erases && retentionDays) {
    const now =
      erases.asks + erases.sessions > 0
        ? `This erases ${counted(erases.asks, "settled ask")} and up to ${counted(erases.sessions, "ended session")} at once.`
        : "Nothing is that old yet.";
    warnings.push({
      about: { retentionDays },
      text: `Asks with no task will be erased for good ${counted(retentionDays, "day")} after they settle. ${now}`,
    });
  }
  if (lockedOut.length > 0) {
    const names = lockedOut.slice(0, NAMES_SHOWN).map(({ name }, index) => (
      <>
        {index > 0 && ", "}
        <bdi>{name}</bdi>
      </>
    ));
    const more = lockedOut.length - names.length;
    warnings.push({
      about: { doors, lockedOut },
      text: (
        <>
          {counted(lockedOut.length, "member")} will have no way to answer or approve: {names}
          {more > 0 && ` and ${more} more`}. Without the web or the API, a person can answer only from a chat
          that they have paired.
        </>
      ),
    });
  }
  return warnings;
}

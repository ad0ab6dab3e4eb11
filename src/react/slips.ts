import { createSlipGuard } from "../browser/slip-guard.ts";

/** The host's page can move a card in ways that nothing reports, such as a transition. */
const SURVEY_MS = 100;

export const slipGuard = createSlipGuard(
  ".hp-card :is(button, summary, label)",
  (control) => control.textContent,
);

/** Until the returned function is called, a card's controls ignore taps for a moment after they appear or move. */
export function guardAgainstSlips(): () => void {
  const survey = () => slipGuard.survey();
  const afterScroll = () => slipGuard.survey(true);
  const afterClick = (event: Event) => slipGuard.guardPressed(event);
  const timer = setInterval(survey, SURVEY_MS);
  const changes = new MutationObserver(survey);
  changes.observe(document.body, { subtree: true, childList: true });
  addEventListener("scroll", afterScroll, true);
  addEventListener("click", afterClick);
  return () => {
    clearInterval(timer);
    changes.disconnect();
    removeEventListener("scroll", afterScroll, true);
    removeEventListener("click", afterClick);
  };
}

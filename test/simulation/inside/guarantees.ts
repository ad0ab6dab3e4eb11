// The guarantees of docs/concepts.md.
export const CONSENT = "1. Silence is never consent";
export const ONE_WINNER = "2. One answer wins";
export const NOTHING_LOST = "3. Nothing acknowledged is lost";
export const RETRYING = "4. Retrying is safe";
export const STRANDED = "5. No answer is stranded";
export const WHAT_RUNS = "6. What was approved is what runs";
export const GATE = "7. No run starts past an open blocker";
export const CREDENTIALS = "8. Credentials stay out of prompts";
export const CHEAP_WAITS = "9. Waiting costs almost nothing";
export const AUTHORITY = "10. Only the right people decide";
export const DOUBT_ASKS = "11. Doubt asks";
export const PAGE_TRUTH = "12. The page tells the truth";

// What the product promises besides.
export const SETTINGS = "A setting holds once it is saved";
export const RETENTION = "Retention erases what is due";
export const LIMITS = "The platform's limits hold";

/** How often each guarantee has been checked in this scenario. */
export const checked = new Map();

/** `about` is the id whose requests are shown with the violation. */
export function must(holds, guarantee, about, detail) {
  checked.set(guarantee, (checked.get(guarantee) ?? 0) + 1);
  if (holds) return;
  const shown = typeof detail === "string" ? detail : JSON.stringify(detail);
  throw Object.assign(new Error(`${guarantee}: violated by ${about} ${shown?.slice(0, 2500)}`), { about });
}

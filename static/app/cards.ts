// Brings the list of cards up to date, touching as few of them as it can.
import { announce } from "./announce.ts";
import { hasDraft } from "./drafts.ts";
import { enhance } from "./forms.ts";
import { htmx, updateRegions } from "./htmx.ts";
import { holdsPlace, isOnScreen, workingIn } from "./steady.ts";

const cardsIn = (page: Document) => [...page.querySelectorAll<HTMLElement>("#cards > article")];
const isSending = (card: Element) => card.querySelector("[aria-busy]") !== null;

/** Tells the server which cards it need not send again. */
export const cardsShown = (): string =>
  cardsIn(document)
    .slice(0, 60)
    .map((card) => `${card.id}.${card.dataset.version}`)
    .join(" ");

/** Whether a card that has left the list should stay on the page, to say what became of it. */
function lingers(card: HTMLElement): boolean {
  if (isSending(card) || hasDraft(card) || card === workingIn() || holdsPlace(card)) return true;
  return isOnScreen(card) && !document.hidden && ("replied" in card.dataset || workingIn() !== null);
}

/** The cards that stay though the new page lacks them, and whose state may yet change. */
export function lingeringIds(page: Document): string[] {
  const unfinished = (card: Element) =>
    card.matches(".open") || card.querySelector('[data-delivery="unconfirmed"]');
  return cardsIn(document)
    .filter((card) => !page.getElementById(card.id) && lingers(card) && unfinished(card))
    .map(({ id }) => id);
}

function activate(card: HTMLElement): void {
  htmx.process(card);
  enhance(card);
}

function update(card: HTMLElement, fresh: HTMLElement): void {
  // A list can be a moment behind the reply that this page was given.
  if (isSending(card) || !(Number(fresh.dataset.version) > Number(card.dataset.version))) return;
  if (fresh.dataset.shape === card.dataset.shape) {
    card.dataset.version = fresh.dataset.version;
    updateRegions(fresh.querySelectorAll("[data-live]"));
    return;
  }
  const working = workingIn();
  const hadFocus = card.contains(document.activeElement);
  // Shrinking would pull up whatever the person is working in below it.
  if (working !== card && (working || holdsPlace(card)))
    fresh.style.minHeight = `${card.getBoundingClientRect().height}px`;
  if (working === card) fresh.dataset.replied = "";
  card.replaceWith(fresh);
  activate(fresh);
  if (hadFocus) fresh.focus({ preventScroll: true });
  if (working === card) announce(fresh.querySelector(".notice, .decided .label")?.textContent ?? "");
}

/** `page` is the page as the server has it now, and `strays` the lingering cards, each fetched alone. */
export function updateCards(page: Document, strays: HTMLElement[]): void {
  const list = document.getElementById("cards");
  if (!list) return;
  const wanted = cardsIn(page);
  const known = new Map([...strays, ...wanted].map((card) => [card.id, card]));
  const working = workingIn();
  const workingId = working?.parentElement === list ? working.id : undefined;
  for (const card of cardsIn(document)) {
    const fresh = known.get(card.id);
    if (!working && !holdsPlace(card)) card.style.minHeight = "";
    if (!wanted.some(({ id }) => id === card.id) && !lingers(card)) card.remove();
    else if (fresh) update(card, fresh);
  }

  let previous: Element | null = null;
  let lowest = workingId ? document.getElementById(workingId) : null;
  for (const fresh of wanted) {
    const present = document.getElementById(fresh.id);
    if (!present && !fresh.dataset.version) continue;
    const card = present ?? fresh;
    const follows = (a: Element | null, b: Element) =>
      !a || a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (!present && lowest && follows(previous, lowest)) {
      // Nothing goes in above a card that is being worked in. It takes its true place later.
      lowest.after(card);
      lowest = card;
    } else {
      if (!present || (!working && !follows(previous, card))) {
        if (previous) previous.after(card);
        else list.prepend(card);
      }
      previous = card;
    }
    if (present) continue;
    activate(card);
    if (card.matches('.open:not([data-kind="note"])')) announce(`New: ${card.ariaLabel}`);
  }
}

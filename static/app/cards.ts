// Brings the list of cards up to date, touching as few of them as it can.
// An item of the list is a card or, in the inbox, a row that holds one.
import { announce } from "./announce.ts";
import { hasDraft } from "./drafts.ts";
import { enhance } from "./forms.ts";
import { htmx, updateRegions } from "./htmx.ts";
import { tidyRows, updateRow } from "./rows.ts";
import { holdsPlace, isOnScreen, workingIn } from "./steady.ts";

const { base } = document.body.dataset;

const itemsIn = (page: Document) => [...page.querySelectorAll<HTMLElement>("#cards > *")];
const cardIn = (item: HTMLElement) => item.querySelector<HTMLElement>(".card") ?? item;
const versionOf = (element: HTMLElement) => Number(element.dataset.version);
const isSending = (item: Element) => item.querySelector("[aria-busy]") !== null;
const isBrief = (card: HTMLElement) => "brief" in card.dataset;

/** Tells the server which cards it need not send again. It may have room by now for one that it had shortened. */
export const cardsShown = (): string =>
  itemsIn(document)
    .filter((item) => !isBrief(cardIn(item)))
    .slice(0, 60)
    .map((item) => `${cardIn(item).id}.${item.dataset.version}`)
    .join(" ");

/** Whether an item that has left the list should stay on the page, to say what became of it. */
function lingers(item: HTMLElement): boolean {
  const card = cardIn(item);
  if (isSending(item) || hasDraft(card) || item === workingIn() || holdsPlace(item)) return true;
  const attended = "replied" in card.dataset || item.contains(document.activeElement) || workingIn() !== null;
  return isOnScreen(item) && !document.hidden && attended;
}

/** Where to fetch the items that stay though the new page lacks them, and whose state may yet change. */
export function lingeringPaths(page: Document): string[] {
  const unfinished = (item: HTMLElement, card = cardIn(item)) =>
    card.matches(".open") ||
    card.querySelector('[data-delivery="unconfirmed"]') ||
    versionOf(item) < versionOf(card);
  return itemsIn(document)
    .filter((item) => !page.getElementById(item.id) && lingers(item) && unfinished(item))
    .map((item) =>
      item.matches(".card") ? `${base}/asks/${item.id}/card` : `/inbox/rows/${cardIn(item).id}`,
    );
}

function activate(element: HTMLElement): void {
  htmx.process(element);
  enhance(element);
}

function replaceCard(card: HTMLElement, fresh: HTMLElement): void {
  const hadFocus = card.contains(document.activeElement);
  card.replaceWith(fresh);
  activate(fresh);
  if (hadFocus) fresh.focus({ preventScroll: true });
}

/** Puts the whole card in the place of a shortened one. */
export async function unshorten(card: HTMLElement): Promise<void> {
  const response = await fetch(`${base}/asks/${card.id}/card`, { headers: { "HX-Request": "true" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const whole = page.getElementById(card.id);
  if (!whole) throw new Error(`The server replied ${response.status}.`);
  if (card.isConnected) replaceCard(card, whole);
}

/** `replied` says that `fresh` is the reply to what the person did to its row. */
export function update(item: HTMLElement, fresh: HTMLElement, replied = false): void {
  // A list can be a moment behind the reply that this page was given.
  if (isSending(item) || !(versionOf(fresh) >= versionOf(item))) return;
  const [card, freshCard] = [cardIn(item), cardIn(fresh)];
  const working = workingIn();
  // Shrinking would pull up whatever the person is working in below it.
  const keepsHeight = replied || (working !== item && (working || holdsPlace(item)));
  const height = `${item.getBoundingClientRect().height}px`;
  if (item !== card && (replied || versionOf(fresh) > versionOf(item))) {
    if (keepsHeight) item.style.minHeight = height;
    updateRow(item, fresh);
  }

  const isNewer = versionOf(freshCard) > versionOf(card);
  const isWhole = isBrief(card) && !isBrief(freshCard) && versionOf(freshCard) === versionOf(card);
  if (!isNewer && !isWhole) return;
  if (freshCard.dataset.shape === card.dataset.shape && (!isBrief(card) || isBrief(freshCard))) {
    card.dataset.version = freshCard.dataset.version;
    updateRegions(freshCard.querySelectorAll("[data-live]"));
    return;
  }
  if (keepsHeight) (item === card ? freshCard : item).style.minHeight = height;
  if (replied || (isNewer && working === item)) freshCard.dataset.replied = "";
  replaceCard(card, freshCard);
  if (isNewer && working === item)
    announce(freshCard.querySelector(".notice, .decided .label")?.textContent ?? "");
}

/** `page` is the page as the server has it now, and `strays` the lingering items, each fetched alone. */
export function updateCards(page: Document, strays: HTMLElement[]): void {
  const list = document.getElementById("cards");
  if (!list) return;
  const wanted = itemsIn(page);
  const known = new Map([...strays, ...wanted].map((item) => [item.id, item]));
  const working = workingIn();
  const workingId = working?.parentElement === list ? working.id : undefined;
  for (const item of itemsIn(document)) {
    const fresh = known.get(item.id);
    if (!working && !holdsPlace(item)) item.style.minHeight = "";
    if (!wanted.some(({ id }) => id === item.id) && !lingers(item)) item.remove();
    else if (fresh) update(item, fresh);
  }

  // Moving an element takes the focus from it.
  const mayReorder = !working && !list.contains(document.activeElement);
  let previous: Element | null = null;
  let lowest = workingId ? document.getElementById(workingId) : null;
  for (const fresh of wanted) {
    const present = document.getElementById(fresh.id);
    if (!present && !fresh.dataset.version) continue;
    const item = present ?? fresh;
    const follows = (a: Element | null, b: Element) =>
      !a || a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (!present && lowest && follows(previous, lowest)) {
      // Nothing goes in above a card that is being worked in. It takes its true place later.
      lowest.after(item);
      lowest = item;
    } else {
      if (!present || (mayReorder && !follows(previous, item))) {
        if (previous) previous.after(item);
        else list.prepend(item);
      }
      previous = item;
    }
    if (present) continue;
    activate(item);
    const card = cardIn(item);
    if (card.matches('.open:not([data-kind="note"])')) announce(`New: ${card.ariaLabel}`);
  }
  tidyRows();
}

document.addEventListener("click", (event) => {
  const link = (event.target as Element).closest<HTMLAnchorElement>("[data-brief] > a.button");
  if (!link?.parentElement || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  unshorten(link.parentElement).catch(() => location.assign(link.href));
});

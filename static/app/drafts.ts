type Entry = [name: string, value: string];

export type Box = HTMLTextAreaElement | HTMLInputElement | HTMLSelectElement;

/** What the server put in a box. */
export const defaultOf = (box: Box): string =>
  "defaultValue" in box
    ? box.defaultValue
    : (box.querySelector<HTMLOptionElement>("[selected]")?.value ?? "");

interface Draft {
  at: number;
  typed: Entry[];
  ticked: Entry[];
  /** Kept with the text, so that sending it again after a reload is still the same request. */
  key?: string;
}

const PREFIX = "draft:";
const KEPT_FOR = 7 * 86_400_000;
const own = `${PREFIX}${document.body.dataset.member}:`;
const drafts = new Map<string, Draft>();

/** Storage can be full, or barred in a frame. Drafts then last as long as the page. */
function stored(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

stored((storage) => {
  for (const name of Object.keys(storage).filter((name) => name.startsWith(PREFIX))) {
    const draft: Draft = JSON.parse(storage[name]);
    if (Date.now() - draft.at > KEPT_FOR) storage.removeItem(name);
    else if (name.startsWith(own)) drafts.set(name.slice(own.length), draft);
  }
});

export const keyField = (form: HTMLFormElement) => form.querySelector<HTMLInputElement>('input[name="key"]');
const boxes = (form: HTMLFormElement) => [...form.querySelectorAll<Box>("textarea, [data-argument]")];
const ticks = (form: HTMLFormElement) => [...form.querySelectorAll<HTMLInputElement>(".choice input")];

function drop(name: string): void {
  drafts.delete(name);
  stored((storage) => storage.removeItem(own + name));
}

const refusedTexts = new WeakMap<Element, string>();
const TELLING_RUN = 6;

/** The server does not say where in a text its credential is, so any run of that text may be part of it. */
function mayHoldCredential(box: Box): boolean {
  const refused = refusedTexts.get(box) ?? "";
  for (let at = 0; at + TELLING_RUN <= refused.length; at++)
    if (box.value.includes(refused.slice(at, at + TELLING_RUN))) return true;
  return false;
}

/** Marks the boxes in which the server found a credential, or all if it named none, and keeps them out of storage. */
export function refuseBoxes(form: HTMLFormElement, names?: string[]): Box[] {
  const refused = boxes(form).filter(
    (box) =>
      (names?.includes(box.name) ?? true) && !("argument" in box.dataset && box.value === defaultOf(box)),
  );
  for (const box of refused) {
    refusedTexts.set(box, box.value);
    box.setAttribute("aria-invalid", "true");
  }
  return refused;
}

/** A secret's form has no draft name, so nothing of it is ever kept. */
export function saveDraft(form: HTMLFormElement): void {
  const name = form.dataset.draft;
  if (!name) return;
  const entry = ({ name, value }: { name: string; value: string }): Entry => [name, value];
  const typed = boxes(form)
    .filter((box) => box.value !== defaultOf(box) && !mayHoldCredential(box))
    .map(entry);
  const ticked = ticks(form)
    .filter((tick) => tick.checked)
    .map(entry);
  drop(name);
  if (typed.length + ticked.length > 0) {
    const draft = { at: Date.now(), typed, ticked, key: keyField(form)?.value };
    drafts.set(name, draft);
    stored((storage) => storage.setItem(own + name, JSON.stringify(draft)));
  }
  const card = form.closest(".card");
  if (card) markDraft(card);
}

/** Makes a draft of what the server gives back with a card whose reply was undone. */
export function adoptDraft(card: Element): void {
  const given = card.querySelector<HTMLElement>("[data-typed]");
  const form = card.querySelector<HTMLFormElement>('[data-draft$=":answer"]');
  if (!given || !form) return;
  const entries = [...new URLSearchParams(given.dataset.typed)];
  given.remove();
  drafts.set(form.dataset.draft ?? "", { at: Date.now(), typed: entries, ticked: entries });
  restoreDraft(form);
  saveDraft(form);
}

export function restoreDraft(form: HTMLFormElement): void {
  const draft = drafts.get(form.dataset.draft ?? "");
  if (!draft) return;
  for (const tick of ticks(form))
    tick.checked = draft.ticked.some(([name, value]) => name === tick.name && value === tick.value);
  for (const box of boxes(form)) {
    const text = draft.typed.find(([name]) => name === box.name)?.[1];
    if (text === undefined) continue;
    box.value = text;
    const folds = [form.closest("details"), ...form.querySelectorAll("details")];
    for (const fold of folds) if (fold?.contains(box)) fold.setAttribute("open", "");
  }
  const key = keyField(form);
  if (key && draft.key) key.value = draft.key;
}

const namesFor = (id: string) => [...drafts.keys()].filter((name) => name.startsWith(`${id}:`));

export const hasDraft = (card: Element): boolean => namesFor(card.id).length > 0;

/** Whether any of the other asks that this form's reply would go to has a reply of its own drafted. */
export function passesOverDraft(form: HTMLFormElement): boolean {
  const others = form.querySelector<HTMLInputElement>('[name="also"]:checked')?.value.split(" ") ?? [];
  return others.flatMap(namesFor).some((name) => {
    const { typed = [], ticked = [] } = drafts.get(name) ?? {};
    return [...typed, ...ticked].some(([field]) => field !== "also");
  });
}

export function markDraft(card: Element): void {
  const mark = card.querySelector(".draft-mark");
  if (!hasDraft(card) || !card.matches(".open")) mark?.remove();
  else if (!mark) {
    const badge = { className: "badge info draft-mark", textContent: "Draft" };
    card.querySelector(".chips")?.append(Object.assign(document.createElement("span"), badge));
  }
}

/** Forgets a form's draft or, in a card, those of all its forms. */
export function forgetDraft(form: HTMLFormElement): void {
  const card = form.closest(".card");
  for (const name of card ? namesFor(card.id) : [form.dataset.draft ?? ""]) drop(name);
}

/** Puts what was typed in a box that the card has lost where it can be copied. */
export function showOrphanedDraft(card: Element): void {
  const formOf = (name: string) => card.querySelector<HTMLFormElement>(`[data-draft="${name}"]`);
  const names = namesFor(card.id).filter((name) => !formOf(name));
  const typed = namesFor(card.id).flatMap((name) => {
    const lost = drafts.get(name)?.typed.filter(([box]) => !formOf(name)?.elements.namedItem(box));
    return lost?.map(([, value]) => value) ?? [];
  });
  // Some may have been sent after all, if the page was left before the reply came.
  const sent = [...card.querySelectorAll(".answers dd")].map(({ textContent }) => textContent);
  const text = typed.filter((value) => !sent.includes(value)).join("\n\n");
  if (!card.matches(".open")) for (const name of names) stored((storage) => storage.removeItem(own + name));
  const kept = document.querySelector<HTMLTemplateElement>("#kept-draft")?.content.cloneNode(true) as Element;
  if (!text.trim()) return;
  kept.querySelector("pre")?.append(text);
  card.insertBefore(kept, card.querySelector(".alternatives"));
}

document.addEventListener("submit", ({ target }) => {
  if ((target as Element).getAttribute("action") === "/sign-out")
    for (const name of [...drafts.keys()]) drop(name);
});

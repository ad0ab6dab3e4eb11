import { announce } from "./announce.ts";
import { forgetDraft, passesOverDraft, refuseBoxes, saveDraft } from "./drafts.ts";
import { enhance, renewKey } from "./forms.ts";
import { refresh } from "./live.ts";
import { showStepOf } from "./questions.ts";

/** The part of htmx's request context that is used here. */
interface Exchange {
  sourceElement: Element;
  target: Element;
  fetch?: (url: string, request: RequestInit) => Promise<Response>;
  response?: Response;
  text?: string;
}

const ATTEMPT_MS = 15_000;
const LONGEST_PAUSE_MS = 5000;

export function onForm(
  name: string,
  handle: (form: HTMLFormElement, exchange: Exchange, event: Event) => void,
): void {
  document.addEventListener(`htmx:${name}`, (event) => {
    const exchange: Exchange = (event as CustomEvent).detail.ctx;
    if (exchange?.sourceElement instanceof HTMLFormElement) handle(exchange.sourceElement, exchange, event);
  });
}

function tell(form: HTMLFormElement, text: string, tone = "warn"): void {
  const notice = Object.assign(document.createElement("p"), {
    className: `notice ${tone}`,
    textContent: text,
  });
  form.querySelector(".form-notice")?.replaceChildren(...(text ? [notice] : []));
  if (text) announce(text);
}

/** Sends the same request until the server gives a verdict. The form cannot change meanwhile. */
async function sendUntilAnswered(
  form: HTMLFormElement,
  url: string,
  request: RequestInit,
): Promise<Response> {
  for (let pause = 500; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    let cause = "No reply from the server yet.";
    try {
      const response = await fetch(url, { ...request, signal: AbortSignal.timeout(ATTEMPT_MS) });
      // A reply can be lost half way, too.
      await response.clone().text();
      if (response.status < 500) return response;
      if (response.headers.get("X-Reason") === "storage_full")
        cause = "The server's storage is full: ask whoever runs it to make room.";
    } catch {}
    form.inert = true;
    tell(form, `${cause} Still trying; it cannot be sent twice.`);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

onForm("config:request", (form, exchange, event) => {
  // A card takes one reply at a time, whichever of its forms sends it.
  if (form.closest(".card")?.querySelector("[aria-busy]")) event.preventDefault();
  else if (passesOverDraft(form)) {
    event.preventDefault();
    tell(form, "Nothing was sent: another of these runs has a draft. Send or clear it, or untick the box.");
  }
  if ("retries" in form.dataset) exchange.fetch = (url, request) => sendUntilAnswered(form, url, request);
});

onForm("before:request", (form) => form.setAttribute("aria-busy", "true"));

onForm("after:request", (form, { response }, event) => {
  if (!response) return;
  const accepted = response.status < 400;
  tell(form, decodeURIComponent(response.headers.get("X-Notice") ?? ""), "info");
  // Until the next page is here, pressing again is still the same request.
  if (!response.headers.has("HX-Redirect")) renewKey(form);
  if (response.headers.get("X-Problem") === "credential_in_text") {
    const [first] = refuseBoxes(form, response.headers.get("X-Fields")?.split(" "));
    if (first) showStepOf(form, first);
    first?.closest("details")?.setAttribute("open", "");
  }
  if (accepted) forgetDraft(form);
  else saveDraft(form);
  if (response.status === 204 && form.dataset.draft) form.reset();
  if (!accepted && !response.headers.has("X-Request-Id")) {
    event.preventDefault();
    tell(form, `Something between you and Holdpoint refused this (${response.status}). Try again.`);
  }
});

onForm("error", (form) =>
  tell(form, "Holdpoint could not be reached. Check your connection, and try again."),
);

onForm("finally:request", (form) => {
  form.removeAttribute("aria-busy");
  form.inert = false;
  refresh();
});

// Sent for whatever htmx has just put in place, before the browser draws it.
document.addEventListener("htmx:before:settle", ({ target }) => {
  const card = target as HTMLElement;
  if (!card.matches(".card")) return;
  // It stays where it is, so that the person sees what came of their reply.
  for (const earlier of document.querySelectorAll("[data-replied]")) earlier.removeAttribute("data-replied");
  card.dataset.replied = "";
  enhance(card);
  card.focus({ preventScroll: true });
  if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
  announce(card.querySelector(".notice, .decided .label")?.textContent ?? "Sent");
});

import htmx from "htmx.org";

// Whether a disclosure is open is the reader's choice, which no update undoes.
htmx.config.morphIgnore?.push("open", "title");
// Nor does one wipe the reason for which a form was refused, or hide that it is being sent.
// And a box in a live list is left alone while it holds text, which needs it to have a placeholder.
htmx.config.morphSkip =
  "[hx-morph-skip], .form-notice, [aria-busy], [data-keeps-typing]:has(textarea:not(:placeholder-shown))";

/** Morphs each region into the one of the same id on the page, which keeps focus and selected text. */
export function updateRegions(regions: Iterable<Element>): void {
  for (const fresh of regions) {
    const target = document.getElementById(fresh.id);
    // htmx rewrites these tags wherever it sees them, and older browsers leave "<" unescaped in an attribute.
    const text = fresh.outerHTML.replace(/<(?=hx-|head[\s>])/gi, "&lt;");
    if (target) void htmx.swap({ target, sourceElement: target, text, swap: "outerMorph" });
  }
}

export { htmx };

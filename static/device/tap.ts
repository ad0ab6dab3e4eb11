import { Refusal } from "./calls.ts";

/** Runs one tap at a time, and shows a failure in the part's own alert. `explain` words the browser's errors. */
export function onTap(
  part: Element,
  button: string,
  work: () => Promise<void>,
  explain: (error: Error) => string,
): void {
  const fault = part.querySelector<HTMLElement>("[data-fault]");
  const words = fault?.querySelector(".notice > div");
  let busy = false;
  part.querySelector(button)?.addEventListener("click", async () => {
    if (busy || !fault || !words) return;
    busy = true;
    fault.hidden = true;
    try {
      await work();
    } catch (error) {
      words.textContent = error instanceof Refusal ? error.message : explain(error as Error);
      fault.hidden = false;
    }
    busy = false;
  });
}

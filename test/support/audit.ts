import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Runs in the page. A link inside a sentence is exempt from the size, as WCAG has it. */
function layoutFaults() {
  const name = (element) =>
    `<${element.localName}> "${(element.textContent || element.name).trim().slice(0, 40)}"`;
  const { scrollWidth, clientWidth } = document.documentElement;
  const faults = scrollWidth > clientWidth ? [`the page is ${scrollWidth} px wide`] : [];
  for (const element of document.querySelectorAll("body *")) {
    const { overflowX } = getComputedStyle(element);
    if (
      /auto|scroll/.test(overflowX) &&
      !element.matches(".prose .table") &&
      element.scrollWidth > element.clientWidth + 1
    )
      faults.push(`${name(element)} scrolls sideways`);
  }
  for (const control of document.querySelectorAll("a[href], button, input, select, textarea, summary")) {
    if (!control.checkVisibility() || control.matches(".skip")) continue;
    if (control.localName === "a" && getComputedStyle(control).display === "inline") continue;
    const target = (control.matches("[type=radio], [type=checkbox]") && control.closest("label")) || control;
    const { width, height } = target.getBoundingClientRect();
    if (Math.min(width, height) < 43.9) faults.push(`${name(control)} is ${width} by ${height} px`);
  }
  return faults;
}

/**
 * What is wrong with the page as it stands: axe-core's violations in both themes, anything but a table
 * that scrolls sideways at 320 px or 1280 px, and targets under 44 px. Use it as `expect(await audit(page)).toEqual([])`.
 */
export async function audit(page) {
  const viewport = page.viewportSize();
  const faults = [];
  // Evaluated, since the page's policy refuses a script tag.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  for (const [colorScheme, width] of [
    ["light", 320],
    ["dark", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const violations = await page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"] });
      return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 140)}`));
    });
    const found = [...violations, ...(await page.evaluate(layoutFaults))];
    faults.push(...found.map((fault) => `${colorScheme}, ${width} px: ${fault}`));
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(viewport);
  return faults;
}

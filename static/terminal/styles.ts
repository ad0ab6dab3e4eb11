// xterm.js writes <style> elements and style attributes, which the pages' Content-Security-Policy forbids.
// The policy allows the same rules through the CSSOM, so on this page its writes are sent there.

const create = document.createElement.bind(document);

function styleElement(): HTMLElement {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return Object.defineProperty(create("template"), "textContent", { set: (css) => sheet.replaceSync(css) });
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}

export function keepStylesWithinPolicy(): void {
  document.createElement = (tag: string, options?: ElementCreationOptions) => {
    if (tag === "style") return styleElement();
    return tag === "span" ? Object.assign(create(tag), { setAttribute }) : create(tag, options);
  };
}

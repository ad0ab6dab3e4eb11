import { Connection } from "./terminal/connection.ts";
import { View } from "./terminal/view.ts";

const KEYS: Record<string, string> = { Esc: "\x1b", Tab: "\t", "Ctrl-C": "\x03", Enter: "\r" };
const ARROWS: Record<string, string> = { Up: "A", Down: "B", Right: "C", Left: "D" };
const DETACHED = "Not connected: the command has ended, or its machine is offline.";

const part = <Found extends HTMLElement>(selector: string) =>
  document.querySelector(`#terminal ${selector}`) as Found;

const status = part('[role="status"]');
const controls = part<HTMLFieldSetElement>("fieldset");
const line = part<HTMLInputElement>(".terminal-line input");
const view = new View(part(".terminal-window"), part(".terminal-screen"));
const { terminal } = view;

function show(text: string, typing: boolean): void {
  if (status.textContent !== text) status.textContent = text;
  controls.disabled = !typing;
  terminal.options.disableStdin = !typing;
}

const connection = new Connection(part("").dataset.path ?? "", {
  screen: (screen, drawn) => view.draw(screen, drawn),
  message(message) {
    if (message.type === "error") return show(message.detail, !controls.disabled);
    const { attached, readOnly } = message;
    if (attached) controls.hidden = readOnly !== null;
    show(attached ? (readOnly ?? "Live") : DETACHED, attached && readOnly === null);
  },
  closed(why, final) {
    show(why, false);
    controls.hidden ||= final;
  },
});

terminal.onData((text) => {
  connection.type(text);
  view.follow();
});

function sendLine(): void {
  // As a paste, where the command has asked for those, so that it cannot take the Enter for a part of one.
  if (line.value) terminal.paste(line.value);
  terminal.input("\r");
  line.value = "";
}

for (const button of controls.querySelectorAll<HTMLElement>("button")) {
  const key = button.dataset.terminalKey;
  // Taking the focus would close a phone's keyboard.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => {
    if (key === undefined) return sendLine();
    terminal.input(KEYS[key] ?? `\x1b${terminal.modes.applicationCursorKeysMode ? "O" : "["}${ARROWS[key]}`);
  });
}

line.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && sendLine());

const zoom = part("[data-zoom]");
zoom.addEventListener("click", () => zoom.setAttribute("aria-pressed", String(view.toggleSize())));

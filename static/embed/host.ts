/** Any origin may be told, since the frame's policy lets only the allowed ones hold it. */
export const tellHost = (message: { type: string } & Record<string, unknown>): void =>
  parent.postMessage(message, "*");

/** Says at the top of the frame why it is not working. With no text, it takes that away. */
export function warn(text = ""): void {
  document.getElementById("embed-warning")?.remove();
  const notice = { id: "embed-warning", className: "notice warn", role: "alert", textContent: text };
  if (text) document.querySelector("main")?.prepend(Object.assign(document.createElement("p"), notice));
}

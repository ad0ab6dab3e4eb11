const frame = document.querySelector("iframe");
const status = document.querySelector("#status");

// A new link differs only after the #, so the frame takes it without reloading, and drafts stay.
async function showSession() {
  const reply = await fetch("/link", { method: "POST" });
  const link = await reply.json();
  if (reply.ok) frame.src = link.url;
  else status.textContent = link.detail;
}

addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow) return;
  if (data.type === "holdpoint:expired") showSession();
  if (data.type === "holdpoint:changed") status.textContent = `${data.waitingOn.length} waiting for you`;
});

showSession();

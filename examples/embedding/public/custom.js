// It stores nothing: on every load, the pending asks are restored from the session's timeline.
const main = document.querySelector("main");
const status = document.querySelector("#status");

async function newLink() {
  const reply = await fetch("/link", { method: "POST" });
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.detail);
  return body;
}

let link;

async function api(path, { headers, ...options } = {}) {
  const send = () =>
    fetch(new URL(path, link.url), {
      ...options,
      headers: { ...headers, Authorization: `Bearer ${link.token}` },
    });
  let reply = await send();
  if (reply.status === 401) {
    link = await newLink();
    reply = await send();
  }
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.detail);
  return body;
}

/** What an agent wrote goes in as text, never as HTML. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function questionFields({ id, question, type, options, allowOther }) {
  const choices = options.map(({ id: value, label }) =>
    element(
      "label",
      {},
      element("input", { type: type === "multi" ? "checkbox" : "radio", name: `selected:${id}`, value }),
      label,
    ),
  );
  const text = element(
    "label",
    {},
    options.length ? "Other " : "Answer ",
    element("input", { name: `text:${id}` }),
  );
  const takesText = type === "text" || allowOther;
  return element("fieldset", {}, element("legend", {}, question), ...choices, takesText ? text : "");
}

function formFor(ask) {
  // Approvals and secrets deserve the full card, which shows the whole call and its invisible characters.
  if (ask.kind !== "question")
    return element("p", { id: ask.id }, element("a", { href: ask.url }, `Open the ${ask.kind} in Holdpoint`));

  const form = element(
    "form",
    { id: ask.id },
    element("pre", {}, ask.context ?? ""),
    ...ask.questions.map(questionFields),
    element("button", {}, "Send"),
  );
  // One key for the form, so that sending again after a lost reply is the same request.
  const headers = { "Idempotency-Key": crypto.randomUUID() };
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const data = new FormData(form);
    const answers = Object.fromEntries(
      ask.questions.map(({ id }) => [
        id,
        { selected: data.getAll(`selected:${id}`), text: data.get(`text:${id}`) },
      ]),
    );
    const body = JSON.stringify({ action: "answer", answers });
    try {
      const { outcome } = await api(`/v1/asks/${ask.id}/answer`, { method: "POST", headers, body });
      status.textContent = outcome ? `Answered by ${outcome.by.name}.` : "Held for review.";
    } catch (error) {
      status.textContent = error.message;
    }
  });
  return form;
}

/** Replaying the timeline restores the page, and following it keeps the page current. */
function show(ask) {
  const shown = document.getElementById(ask.id);
  if (ask.status !== "pending") shown?.remove();
  else if (!shown) main.append(formFor(ask));
}

for (let after = 0, ended = false; !ended; ) {
  try {
    link ??= await newLink();
    const timeline = await api(`/v1/sessions/${link.sessionId}/events?after=${after}&wait=50`);
    for (const { type, data } of timeline.items) if (type.startsWith("ask.")) show(data);
    ({ after, ended } = timeline);
  } catch (error) {
    status.textContent = error.message;
    await new Promise((resolve) => setTimeout(resolve, 3000));
  }
}

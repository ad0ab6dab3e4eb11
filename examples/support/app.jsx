// A shop's help page. The server renders it, and the browser hydrates it.
import { Cards, HoldpointProvider, useAsks } from "holdpoint/react";

/** Holdpoint's words are written for a team. A customer needs fewer of them. */
const words = {
  "kind.approval": "Confirm",
  "approval.title": "What will happen",
  "approve.comment": "Anything to add? (optional)",
  "answer.comment": "Anything to add?",
  answer: "Send",
  "answer.several": "Send",
  "cards.none": "Our assistant’s questions about your orders will appear here.",
};

/** Called at the start, and again whenever the link has expired. */
async function newToken() {
  const reply = await fetch(`${location.pathname}/link`, { method: "POST" });
  return (await reply.json()).token;
}

function Waiting() {
  const { length } = useAsks().pending;
  return <p className="waiting">{length > 0 ? `${length} waiting for you` : "Nothing is waiting for you"}</p>;
}

export function App({ url, name, cards }) {
  return (
    <HoldpointProvider url={url} token={newToken} initial={cards} words={words}>
      <header>
        <p className="brand">Example Shop · Help</p>
        <h1>Hello, {name}</h1>
        <Waiting />
      </header>
      <main>
        <Cards />
      </main>
    </HoldpointProvider>
  );
}

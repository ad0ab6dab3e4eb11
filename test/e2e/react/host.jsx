// A product's page around the components, in React's development build, which reports any mismatch.
import { Cards, HoldpointProvider, parts, Timeline, useAsks, useCard, WORDS } from "holdpoint/react";
import { StrictMode, useEffect, useState } from "react";
import { hydrateRoot } from "react-dom/client";

/** Every Latin letter outside a placeholder becomes a Greek one. */
const pseudoWords = Object.fromEntries(
  Object.entries(WORDS).map(([name, text]) => [
    name,
    text.replace(/\{\w+\}|[a-z]/gi, (found) => (found[1] ? found : "λ")),
  ]),
);

function OwnCard({ ask }) {
  const { act, card } = useCard(ask);
  if (ask.kind !== "note") return <parts.Card ask={ask} />;
  return (
    <button type="button" onClick={() => act("acknowledge")}>
      Dismiss: {card.headline}
    </button>
  );
}

const ownParts = {
  Card: OwnCard,
  Button: (props) => <parts.Button {...props} data-own="button" />,
  Markdown: ({ text }) => <p data-own="markdown">{text.toUpperCase()}</p>,
};

/** It would render without end if the hook's arrays were new each time. */
function Count() {
  const { pending } = useAsks();
  const [ids, setIds] = useState([]);
  useEffect(() => setIds(pending.map(({ id }) => id)), [pending]);
  return <output data-pending={ids.length} />;
}
const newToken = async () => (await fetch(`${location.pathname}/token`)).text();

export function Host(first) {
  const [changed, change] = useState({});
  const { url, token, cards, timeline, pseudo, own, shown = true } = { ...first, ...changed };
  useEffect(() => {
    window.changeProps = change;
  }, []);
  return (
    <StrictMode>
      {shown && (
        <HoldpointProvider
          url={url}
          token={token ?? newToken}
          initial={cards}
          words={pseudo && pseudoWords}
          parts={own && ownParts}
        >
          <Count />
          <Cards history={20} />
          <Timeline initial={timeline} />
        </HoldpointProvider>
      )}
    </StrictMode>
  );
}

export const hydrate = (props) => hydrateRoot(document.getElementById("root"), <Host {...props} />);

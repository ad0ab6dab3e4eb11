import type { ReactNode } from "react";
import type { Cards } from "../contract/cards.ts";
import { WORDS, type Words } from "../rules/card/words.ts";
import { Call } from "./call.tsx";
import { Card, Heading } from "./card.tsx";
import { Context, type Parts } from "./context.ts";
import { Button, Notice } from "./controls.tsx";
import { Outcome } from "./outcome.tsx";
import { useEffect, useLayoutEffect, useMemo, useRef } from "./react.ts";
import { guardAgainstSlips } from "./slips.ts";
import { Stepper } from "./stepper.tsx";
import { createStore, type Token } from "./store.ts";
import { Markdown } from "./text.tsx";
import { Entry } from "./timeline.tsx";

/** The built-in parts, for a replacement to wrap. */
export const parts: Parts = { Card, Heading, Stepper, Outcome, Call, Markdown, Button, Notice, Entry };

export interface ProviderProps {
  /** Where Holdpoint runs. */
  url: string;
  /** Of a guest's link or an embed link. */
  token: Token;
  /** The reply to `GET /v1/cards`, for rendering on a server. */
  initial?: Cards;
  words?: Partial<Words>;
  parts?: Partial<Parts>;
  children?: ReactNode;
}

export function HoldpointProvider({ url, token, initial, words, parts: own, children }: ProviderProps) {
  const latest = useRef(token);
  const shownInitial = useRef<Cards>(undefined);
  useLayoutEffect(() => {
    latest.current = token;
    shownInitial.current = initial;
  });
  // Another token may be another reader's, so nothing is kept: not even `initial`, unless it is new too.
  const store = useMemo(
    () => createStore(url, latest, initial === shownInitial.current ? undefined : initial),
    [url, typeof token === "string" && token],
  );

  // A hidden tab lets go of its request, since a browser allows few to one host.
  useEffect(() => {
    let following: AbortController | undefined;
    function restart() {
      following?.abort();
      following = new AbortController();
      if (!document.hidden) store.follow(following.signal);
    }
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      following?.abort();
      document.removeEventListener("visibilitychange", restart);
    };
  }, [store]);

  useLayoutEffect(guardAgainstSlips, []);

  const value = useMemo(
    () => ({ ...parts, ...own, store, words: { ...WORDS, ...words } }),
    [store, own, words],
  );
  return <Context value={value}>{children}</Context>;
}

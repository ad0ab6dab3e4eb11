import type { ComponentProps, ComponentType, ReactNode } from "react";
import type { Ask } from "../contract/ask.ts";
import type { SessionEvent } from "../contract/session.ts";
import type { Json } from "../contract/values.ts";
import type { Action } from "../rules/card/actions.ts";
import type { Tone } from "../rules/card/outcome.ts";
import type { Words } from "../rules/card/words.ts";
import { createContext, use, useEffect, useState, useSyncExternalStore } from "./react.ts";
import type { Store } from "./store.ts";
import type { CardState } from "./use-card.ts";

/** What the components are made of. The provider takes a replacement for any of them. */
export interface Parts {
  Card: ComponentType<{ ask: Ask }>;
  Heading: ComponentType<CardState>;
  Stepper: ComponentType<CardState>;
  Outcome: ComponentType<CardState>;
  Call: ComponentType<{ args: Json }>;
  /** `text` is an agent's, and raw. */
  Markdown: ComponentType<{ text: string }>;
  Button: ComponentType<ComponentProps<"button"> & { tone?: Action["tone"] }>;
  Notice: ComponentType<{ tone: Tone; children: ReactNode }>;
  Entry: ComponentType<{ event: SessionEvent }>;
}

export const Context = createContext<(Parts & { store: Store; words: Words }) | null>(null);

export function useHoldpoint() {
  const context = use(Context);
  if (!context) throw new Error("Put this inside a <HoldpointProvider>.");
  return context;
}

export function useStore() {
  const { store } = useHoldpoint();
  return useSyncExternalStore(store.subscribe, store.read, store.readFirst);
}

/** The server's time. It starts as the server rendered it, so that hydration finds the same words. */
export function useNow(everyMs = 30_000): number {
  const { store } = useHoldpoint();
  const [ticked, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(store.now()), everyMs);
    return () => clearInterval(timer);
  }, [store, everyMs]);
  return Math.max(ticked, useStore().now);
}

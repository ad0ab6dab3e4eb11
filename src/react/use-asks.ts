import { useHoldpoint, useStore } from "./context.ts";
import { explain } from "./failure.ts";
import { useMemo } from "./react.ts";

/** The reader's asks, oldest first, kept up to date. `asks` has the last settled ones too. */
export function useAsks() {
  const { words } = useHoldpoint();
  const { cards, failure } = useStore();
  // The same arrays until something changes, so that an effect can depend on them.
  const lists = useMemo(() => {
    const asks = cards?.items ?? [];
    return { asks, pending: asks.filter(({ outcome }) => !outcome) };
  }, [cards]);
  return {
    ...lists,
    loading: !cards && !failure,
    /** Why they are not up to date. It clears itself once they are. */
    error: failure ? { code: failure.word, message: explain(failure, words) } : null,
  };
}

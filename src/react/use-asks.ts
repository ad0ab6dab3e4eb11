import { useHoldpoint, useStore } from "./context.ts";
import { explain } from "./failure.ts";

/** The reader's asks, oldest first, kept up to date. `asks` has the last settled ones too. */
export function useAsks() {
  const { words } = useHoldpoint();
  const { cards, failure } = useStore();
  const asks = cards?.items ?? [];
  return {
    asks,
    pending: asks.filter(({ outcome }) => !outcome),
    loading: !cards && !failure,
    /** Why they are not up to date. It clears itself once they are. */
    error: failure ? { code: failure.word, message: explain(failure, words) } : null,
  };
}

// All that is used of React. The bundle then imports it once, and not once for each file.
export {
  createContext,
  createElement,
  Fragment,
  memo,
  use,
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";

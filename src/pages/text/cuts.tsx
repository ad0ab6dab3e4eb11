// What a page does about text that its budget cut.
import { raw } from "hono/html";
import { type Child, Fragment, type PropsWithChildren } from "hono/jsx";
import { Notice } from "../ui/notice.tsx";
import { useViewer, ViewerContext } from "../web.ts";
import { Budget } from "./budget.ts";

/** Draws it now, so that the caller can see what that took from the budget. */
export const rendered = (content: Child) => raw(Fragment({ children: content }).toString());

/** Its children, and if any of their text was cut, a link to `whole`, the page that has the rest. */
export function SayingIfCut({ whole, children }: PropsWithChildren<{ whole: string }>) {
  const { base, budget } = useViewer();
  const { cuts } = budget;
  return (
    <>
      {rendered(children)}
      {budget.cuts > cuts && (
        <Notice tone="warn">
          This is too long to show whole here. <a href={base + whole}>Read all of it</a>
        </Notice>
      )}
    </>
  );
}

/** For text that is known to be short, and that must be whole however full the page is. */
export const NeverCut = ({ children }: PropsWithChildren) => (
  <ViewerContext.Provider value={{ ...useViewer(), budget: new Budget() }}>{children}</ViewerContext.Provider>
);

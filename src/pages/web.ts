import type { Context as HonoContext } from "hono";
import { createContext, useContext } from "hono/jsx";
import { type Context, type Visit, visitOf } from "../actions/context.ts";
import type { Http } from "../http/app.ts";
import { Budget } from "./text/budget.ts";

/** What the pages' Hono apps are typed by. */
export interface Web extends Http {
  Variables: Http["Variables"] & {
    /** Set by whatever recognised the person, so absent on the pages that anyone may open. */
    context: Context;
    /** Set for a page inside another site's frame. */
    frame?: Frame;
  };
}

export interface Frame {
  /** The path under which its forms and its socket are mounted. */
  base: string;
  /** The origins that may frame it. */
  ancestors: string[];
}

export type WebContext = HonoContext<Web>;

export const visitFrom = (c: WebContext): Visit => visitOf(c.env, "web", c.req.url);

export const isHtmx = (c: WebContext): boolean => c.req.header("HX-Request") === "true";

/** What any component may know of the request that it is rendered for. */
export interface Viewer {
  context?: Context;
  /** Empty, unless the page is framed. */
  base: string;
  /** The page's own path and query. */
  here: string;
  /** The cards that the page asking for an update has already, each as `id.version`. */
  shown: string[];
  budget: Budget;
}

export const ViewerContext = createContext<Viewer>({ base: "", here: "/", shown: [], budget: new Budget() });
export const useViewer = (): Viewer => useContext(ViewerContext);
export const useBudget = (): Budget => useViewer().budget;

/** For components that only a recognised person is ever shown. */
export function useMember(): Context {
  const { context } = useViewer();
  if (!context) throw new Error("This component needs a signed-in member.");
  return context;
}

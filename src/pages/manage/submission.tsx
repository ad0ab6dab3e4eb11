import { type Child, createContext, useContext } from "hono/jsx";
import type { z } from "zod";
import { invalidFields, Problem, parse } from "../../contract/errors.ts";
import { refuseFormWith } from "../errors.tsx";
import { readForm } from "../form-data.ts";
import type { PageOptions } from "../layout.tsx";
import { page } from "../respond.tsx";
import { isHtmx, type WebContext } from "../web.ts";
import { type Flash, takeFlash } from "./flash.ts";
import { RefusalNotice } from "./refusal-notice.tsx";

/** A form that was posted without script and turned down, to be shown again as it was typed. */
export interface Refusal {
  action: string;
  typed: URLSearchParams;
  problem: Problem;
}

export type View = (c: WebContext, refusal?: Refusal) => Promise<Response>;

interface Aftermath {
  refusal?: Refusal;
  flash?: Flash;
}

const AftermathContext = createContext<Aftermath>({});

export const useFlash = (): Flash | undefined => useContext(AftermathContext).flash;

export function useRefusal(action: string): Refusal | undefined {
  const { refusal } = useContext(AftermathContext);
  return refusal?.action === action ? refusal : undefined;
}

/** What a form's fields start with: what was typed if it was refused, and otherwise what is stored. */
export function useValues(action: string, stored: Iterable<[string, string]> | Record<string, string> = {}) {
  const values = useRefusal(action)?.typed ?? new URLSearchParams(stored);
  return {
    text: (name: string): string => values.get(name) ?? "",
    has: (name: string, value = "on"): boolean => values.has(name, value),
  };
}

export type Values = ReturnType<typeof useValues>;

export function managePage(
  c: WebContext,
  options: PageOptions,
  refusal: Refusal | undefined,
  content: Child,
) {
  return page(
    c,
    {
      ...options,
      status: refusal?.problem.body.status,
      assets: ["manage.css", "manage.js", ...(options.assets ?? [])],
    },
    <AftermathContext.Provider value={{ refusal, flash: takeFlash(c) }}>{content}</AftermathContext.Provider>,
  );
}

/** The handler of a form on the page that `view` draws. With script, the refusal appears in place instead. */
export function onSubmit(view: View, act: (c: WebContext, form: URLSearchParams) => Promise<Response>) {
  return async (c: WebContext): Promise<Response> => {
    const typed = await readForm(c);
    try {
      return await act(c, typed);
    } catch (problem) {
      // What is not there has no form to show the refusal in.
      if (!(problem instanceof Problem) || problem.code === "not_found") throw problem;
      if (!isHtmx(c)) return view(c, { action: c.req.path, typed, problem });
      if (problem.code !== "invalid") throw problem;
      return refuseFormWith(c, problem, <RefusalNotice problem={problem} />);
    }
  };
}

export const field = (form: URLSearchParams, name: string): string => form.get(name)?.trim() ?? "";

export const param = (c: WebContext, name = "id"): string => c.req.param(name) ?? "";

/** As the API would read the value, with each fault under the label that the person sees. */
export function parseFields<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  labels: Record<string, string>,
): z.output<Schema> {
  try {
    return parse(schema, value);
  } catch (problem) {
    if (!(problem instanceof Problem && problem.body.errors)) throw problem;
    throw invalidFields(
      problem.body.errors.map(({ path, message }) => {
        const label = labels[path] ?? labels[path.split(".")[0] ?? ""];
        return { path, message: label ? `${label}: ${message}` : message };
      }),
    );
  }
}

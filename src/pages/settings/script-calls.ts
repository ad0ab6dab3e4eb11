import type { Context } from "hono";
import type { z } from "zod";
import { parse } from "../../contract/errors.ts";
import { type Http, problemOf } from "../../http/app.ts";
import { readBody } from "../../http/body.ts";
import { parseJson } from "../../rules/json.ts";
import { refuseManyValues } from "../../rules/many-values.ts";
import { explain } from "../errors.tsx";
import type { WebContext } from "../web.ts";

export async function readJson<Schema extends z.ZodType>(
  c: WebContext,
  schema: Schema,
): Promise<z.output<Schema>> {
  const body = parseJson(await readBody(c));
  refuseManyValues(body);
  return parse(schema, body);
}

/** A route for what only a script can do, such as talking to an authenticator. It takes and gives JSON. */
export function forScript(act: (c: WebContext) => Promise<object>) {
  return async (c: WebContext): Promise<Response> => {
    c.header("Cache-Control", "no-store");
    try {
      return c.json(await act(c));
    } catch (error) {
      const problem = await problemOf(error, c as unknown as Context<Http>);
      return c.json({ refusal: explain(problem) }, problem.body.status as 400);
    }
  };
}

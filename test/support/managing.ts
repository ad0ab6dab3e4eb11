import { expect } from "vitest";

/** Posts a form, and opens the page that it leads to. */
export async function submit(visitor, path, fields) {
  const reply = await visitor.post(path, fields);
  expect(reply.status, reply.text).toBe(303);
  return { ...(await visitor.get(reply.location)), path: reply.location };
}

export const secretOn = ({ html }, prefix) => new RegExp(`${prefix}_[\\w+/=]{30,}`).exec(html)?.[0];

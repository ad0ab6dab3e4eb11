/** A refusal whose words are fit to show. */
export class Refusal extends Error {}

/** Calls one of the pages' JSON routes. */
export async function call<Reply>(method: "GET" | "POST", path: string, body?: unknown): Promise<Reply> {
  const response = await fetch(path, { method, body: JSON.stringify(body) }).catch(() => {
    throw new Refusal("Holdpoint is out of reach. Check your connection, and try again.");
  });
  const reply = await response.json().catch(() => undefined);
  if (response.ok && reply) return reply as Reply;
  const otherwise =
    response.status === 401
      ? "You are signed out. Sign in, then try again."
      : "That did not work. Try again.";
  throw new Refusal((reply as { refusal?: string } | undefined)?.refusal ?? otherwise);
}

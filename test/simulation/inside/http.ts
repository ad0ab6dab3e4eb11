import product from "../../../src/index.ts";

export const ORIGIN = "https://holdpoint.example.com";

export function request(env, token, path, { headers, ...init }) {
  const all = { ...(token && { Authorization: `Bearer ${token}` }), ...headers };
  return product.fetch(new Request(`${ORIGIN}/v1${path}`, { ...init, headers: all }), env, {
    waitUntil() {},
  });
}

export async function send(env, token, method, path, body, key) {
  const headers = key && { "Idempotency-Key": key };
  const response = await request(env, token, path, { method, headers, body: body && JSON.stringify(body) });
  const text = await response.text();
  return { status: response.status, text, body: JSON.parse(text) };
}

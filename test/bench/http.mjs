import { Agent, request } from "node:http";

// Node's own client costs a fraction of `fetch`, and the load shares two cores with the server.
const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** One request: `{status, headers, body}`. */
export function send(url, method, path, { token, body, headers } = {}) {
  return new Promise((resolve, reject) => {
    const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
    const outgoing = request(url + path, { method, agent, headers: all }, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
      response.on("end", () => {
        const text = Buffer.concat(chunks).toString();
        const isJson = /json(;|$)/.test(response.headers["content-type"] ?? "");
        resolve({
          status: response.statusCode,
          headers: response.headers,
          body: isJson ? JSON.parse(text) : text,
        });
      });
    });
    outgoing.on("error", reject).end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

/** The body of a request that must succeed. */
export async function call(url, method, path, options) {
  const { status, body } = await send(url, method, path, options);
  if (status >= 300) throw new Error(`${method} ${path}: ${status} ${JSON.stringify(body)}`);
  return body;
}

/** Runs `count` jobs, `width` at a time. */
export async function inParallel(count, width, job) {
  let next = 0;
  const lane = async (_, laneIndex) => {
    while (next < count) await job(next++, laneIndex);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

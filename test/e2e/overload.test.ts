import { expect, it } from "vitest";
import { BIN, startProcess, tempFolder } from "../support/server.ts";

const FILE_LIMIT = 512;

it("sheds new waits and asks with 503 before it runs out of files, still takes answers, and recovers", async () => {
  const serve = [process.execPath, BIN, "serve", "--json", "--port", "0", "--data", tempFolder()];
  const server = startProcess("sh", ["-c", `ulimit -n ${FILE_LIMIT} && exec "$@"`, "sh", ...serve], {
    env: { HOLDPOINT_SETUP_TOKEN: "setup" },
  });
  const { localUrl } = JSON.parse((await server.waitFor(/^\{"url".*\n/))[0]);
  const post = async (path, token, body) => {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(localUrl + path, { method: "POST", headers, body: JSON.stringify(body) });
    return {
      status: response.status,
      retryAfter: response.headers.get("retry-after"),
      body: await response.json(),
    };
  };
  const { token } = (await post("/v1/setup", "", { token: "setup", name: "Ada" })).body;
  const { key } = (await post("/v1/agents", token, { name: "builder" })).body;
  const ask = () => post("/v1/asks", key, { question: "Which port?" });

  const decision = { action: "answer", answers: { q1: { text: "8080" } } };

  const { id } = (await ask()).body;
  const waits = [];
  let shed = false;
  const headers = { authorization: `Bearer ${key}`, connection: "close" };
  while (!shed && waits.length < FILE_LIMIT) {
    const waiting = fetch(`${localUrl}/v1/asks/${id}?wait=55`, { headers }).then(({ status }) => {
      shed ||= status === 503;
      return status;
    });
    waits.push(waiting);
    // A round trip, so that the waits arrive no faster than the server takes them.
    await (await fetch(`${localUrl}/v1/me`, { headers })).text();
  }
  expect((await post(`/v1/asks/${id}/answer`, token, decision)).status).toBe(200);
  expect(new Set(await Promise.all(waits))).toEqual(new Set([200, 503]));

  const replies = [];
  // Each new session holds three files, so this many at once could not all be open.
  while (replies.length < FILE_LIMIT && replies.every(({ status }) => status === 201)) {
    replies.push(...(await Promise.all(Array.from({ length: 10 }, ask))));
  }
  const refused = replies.find(({ status }) => status !== 201);
  expect(refused).toMatchObject({ status: 503, retryAfter: "1", body: { code: "unavailable" } });
  expect(refused.body.detail).toContain("at its limit");

  expect((await post(`/v1/asks/${replies[0].body.id}/answer`, token, decision)).status).toBe(200);
  await expect.poll(async () => (await ask()).status, { interval: 500 }).toBe(201);
  expect(server.stderr.match(/.*request\.failed.*/g)).toBeNull();
});

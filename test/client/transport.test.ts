import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Holdpoint } from "../../src/client/index.ts";

const ask = (status, more = {}) => ({
  id: "ask_1",
  kind: "question",
  questions: [{ id: "q1" }],
  status,
  ...more,
});
const json = (status, body, headers) => (response) =>
  response.writeHead(status, headers).end(JSON.stringify(body));
const page = (status, headers) => (response) =>
  response.writeHead(status, { "content-type": "text/html", ...headers }).end("<h1>Gateway</h1>");
const problem = (status, code, headers) =>
  json(status, { status, code, title: code, detail: `It is ${code}.` }, headers);
const hang = () => {};
const drop = (response) => response.destroy();
const answered = json(200, ask("answered", { outcome: { answers: { q1: { text: "Yes" } } } }));

/** Stands in for whatever is between a client and the server, and gives these replies in turn. */
async function scripted(replies, options = {}) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push({ url: request.url, key: request.headers["idempotency-key"], body: await text(request) });
    (replies[seen.length - 1] ?? replies.at(-1))(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { hp: new Holdpoint({ url, key: "k", session: null, task: null, ...options }), seen, server };
}

describe("the SDK on a bad network", () => {
  it("sends one key and one body through a lost reply, a 502 and a 503", async () => {
    const { hp, seen } = await scripted([drop, page(502), problem(503, "unavailable"), answered]);
    expect((await hp.ask({ question: "Ship it?" })).answer).toBe("Yes");
    expect(seen).toEqual(
      Array(4).fill({ url: "/v1/asks", key: expect.any(String), body: '{"question":"Ship it?"}' }),
    );
    expect(new Set(seen.map(({ key }) => key)).size).toBe(1);
  });

  it("keeps waiting through a hung connection, a 504, a tunnel's 404 and a captive portal", async () => {
    const replies = [json(201, ask("pending")), hang, page(504), page(404), page(200), answered];
    const { hp } = await scripted(replies, { timeoutSeconds: 1, retrySeconds: 0 });
    expect((await hp.ask({ question: "Ship it?" })).status).toBe("answered");
  });

  it("names the cap on requests when Cloudflare answers in the server's place", async () => {
    const capped = (response) => response.writeHead(429, { server: "cloudflare" }).end("error code: 1027");
    const { hp } = await scripted([capped], { connectSeconds: 0 });
    await expect(hp.asks.get("ask_1")).rejects.toMatchObject({
      code: "quota_exceeded",
      message: expect.stringContaining("caps Worker requests each day"),
    });
  });

  it("polls again after a long poll, with no warning from Node", async () => {
    const warn = vi.spyOn(process, "emitWarning");
    const slowly = (response) => setTimeout(json(200, ask("pending")), 400, response);
    const { hp } = await scripted([json(200, ask("pending")), slowly, answered]);
    expect((await hp.wait("ask_1")).status).toBe("answered");
    expect(warn).not.toHaveBeenCalled();
  });

  it("waits as long as Retry-After says, and an abort ends that wait", async () => {
    const stop = new AbortController();
    const onRetry = vi.fn(() => stop.abort(new Error("Enough")));
    const { hp } = await scripted([problem(429, "rate_limited", { "retry-after": "30" })], { onRetry });
    await expect(hp.ask({ question: "Ship it?" }, { signal: stop.signal })).rejects.toThrow("Enough");
    expect(onRetry.mock.calls[0][0].delayMs).toBe(30_000);
  });

  it("gives up on a server that was never there, and names it", async () => {
    const { hp, server } = await scripted([], { connectSeconds: 0.5 });
    server.close();
    const refused = { code: "unreachable", message: expect.stringMatching(`${hp.url}.*ECONNREFUSED`) };
    await expect(hp.ask({ question: "Ship it?" })).rejects.toMatchObject(refused);
  });

  it("follows no redirect, and says where it led", async () => {
    const { hp, seen } = await scripted([page(308, { location: "/elsewhere" })]);
    await expect(hp.me()).rejects.toThrow("redirects to /elsewhere");
    expect(seen).toHaveLength(1);
  });

  it("throws a refusal at once, with its problem", async () => {
    const { hp, seen } = await scripted([problem(422, "invalid")]);
    await expect(hp.ask({ question: "" })).rejects.toMatchObject({
      status: 422,
      problem: { code: "invalid" },
    });
    expect(seen).toHaveLength(1);
  });

  it("never repeats a call that takes no key", async () => {
    const { hp, seen } = await scripted([drop]);
    await expect(hp.tasks.runAgain("org/repo#7")).rejects.toMatchObject({ code: "unreachable" });
    expect(seen.map(({ url }) => url)).toEqual(["/v1/tasks/org%2Frepo%237/run-again"]);
  });
});

describe("the guard on a bad network", () => {
  const verdict = json(200, { verdict: "ask" });
  const approval = (status) =>
    json(200, ask(status, { kind: "approval", outcome: { arguments: {}, digest: "d" } }));

  it("takes an unknown status for a no", async () => {
    const { hp } = await scripted([verdict, approval("preapproved")]);
    expect(await hp.guard("deploy", vi.fn())({})).toMatchObject({ ran: false, reason: "undecided" });
  });

  it("repeats the same claim when its reply is lost, and runs once", async () => {
    const { hp, seen } = await scripted([verdict, approval("approved"), drop, approval("approved")]);
    const tool = vi.fn();
    await hp.guard("deploy", tool)({});
    expect(seen[3].body).toBe(seen[2].body);
    expect(tool).toHaveBeenCalledOnce();
  });

  it("runs nothing if the claim cannot be made", async () => {
    const { hp } = await scripted([verdict, approval("approved"), page(502)], { retrySeconds: 0 });
    const tool = vi.fn();
    await expect(hp.guard("deploy", tool)({})).rejects.toMatchObject({ code: "unreachable" });
    expect(tool).not.toHaveBeenCalled();
  });

  it.each([new Date(0), new Map(), Number.NaN, 1n, [undefined]])(
    "refuses %o, which JSON would change",
    async (value) => {
      const { hp, seen } = await scripted([verdict]);
      await expect(hp.guard("deploy", vi.fn())({ value })).rejects.toThrow("not plain JSON");
      expect(seen).toEqual([]);
    },
  );
});

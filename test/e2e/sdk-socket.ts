import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { clientFor, reply } from "../support/people.ts";
import { startProcess } from "../support/server.ts";

/** A proxy that lists what passes it. `upgrades` is "pass", "refuse" or "ignore". */
async function proxyTo(server, upgrades = "pass") {
  const { port } = new URL(server.url);
  const tunnels = [];
  const proxy = {
    requests: [],
    upgrades: [],
    /** Bytes that clients have sent over sockets. */
    sent: 0,
    cut: () => tunnels.flat().map((end) => end.destroy()),
    /** From now on the open sockets carry nothing, and are never closed. */
    hang: () => tunnels.flat().map((end) => end.unpipe().pause()),
  };
  const listener = createServer((incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    proxy.requests.push(`${method} ${path.replace(/(ask|ses)_\w+/, "ID")}`);
    const passed = request({ host: "127.0.0.1", port, method, path, headers }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
    );
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
  listener.on("upgrade", ({ url, headers }, client) => {
    proxy.upgrades.push(url);
    tunnels.push([client.on("error", () => {})]);
    if (upgrades === "refuse") client.end("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
    if (upgrades !== "pass") return;
    const upstream = connect(port, "127.0.0.1").on("error", () => {});
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    client.pipe(upstream).pipe(client);
    client.on("data", ({ length }) => (proxy.sent += length));
    tunnels.at(-1).push(upstream);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.cut();
    listener.close().closeAllConnections();
  });
  return Object.assign(proxy, { url: `http://127.0.0.1:${listener.address().port}` });
}

export function describeSocket(server, agent) {
  const ada = clientFor(server, server.token);
  const LONG_POLL = "GET /v1/asks/ID?wait=1";

  /** An ask through the proxy, on which the SDK is about to wait. */
  async function asking(proxy, options = {}, askOptions = {}) {
    const hp = clientFor(proxy, agent.key, {
      session: `a run ${crypto.randomUUID()}`,
      pollSeconds: 1,
      ...options,
    });
    const stored = Promise.withResolvers();
    const result = hp.ask({ question: "Which?" }, { ...askOptions, onAsk: stored.resolve });
    return { hp, result, ask: await stored.promise };
  }

  const onSocket = (proxy) => expect.poll(() => proxy.sent).toBeGreaterThan(0);

  describe("the SDK's socket", () => {
    it("carries the wait, the receipt and the next ask, with no key in its URL", async () => {
      const proxy = await proxyTo(server);
      const { hp, result, ask } = await asking(proxy, {}, { handle() {} });
      await onSocket(proxy);
      await reply(ada, ask, "This");
      expect((await result).answer).toBe("This");
      const next = await hp.asks.create({ question: "And?" }, { key: "手順 2" });
      expect(proxy.requests).toEqual(["POST /v1/asks", "GET /v1/asks/ID"]);
      expect(proxy.upgrades).toEqual([`/v1/socket?${new URLSearchParams({ session: hp.session })}`]);
      expect((await ada.asks.get(ask.id)).delivery).toBe("consumed");
      const overHttp = clientFor(server, agent.key, { session: hp.session });
      expect((await overHttp.asks.create({ question: "And?" }, { key: "手順 2" })).id).toBe(next.id);
    });

    it("carries a run's events", async () => {
      const proxy = await proxyTo(server);
      const run = await clientFor(proxy, agent.key).sessions.start();
      const next = run.events().next();
      await onSocket(proxy);
      await ada.sessions.message(run.id, "Hello");
      expect((await next).value.text).toBe("Ada says: Hello");
      expect(proxy.requests).toEqual(["POST /v1/sessions"]);
      await run.end();
    });

    it.for([
      ["is refused, as by an older server", "refuse", {}, 1],
      ["never opens", "ignore", {}, 1],
      ["is turned off", "pass", { socket: false }, 0],
      ["would go around the caller's fetch", "pass", { fetch: (url, init) => fetch(url, init) }, 0],
    ])("gives way to long-polls if it %s", async ([, upgrades, options, tried]) => {
      const proxy = await proxyTo(server, upgrades);
      const { result, ask } = await asking(proxy, options);
      await expect.poll(() => proxy.requests.filter((line) => line === LONG_POLL).length).toBeGreaterThan(1);
      await reply(ada, ask, "This");
      expect((await result).answer).toBe("This");
      expect(proxy.upgrades).toHaveLength(tried);
    });

    it.for(["cut", "hang"])("loses no answer to a %s", async (fault) => {
      const proxy = await proxyTo(server);
      const { result, ask } = await asking(proxy, { timeoutSeconds: 2 });
      await onSocket(proxy);
      proxy[fault]();
      await reply(ada, ask, "This");
      expect((await result).answer).toBe("This");
    });

    it("drops a wait that was aborted, so its answer does not count as sent", async () => {
      const proxy = await proxyTo(server);
      const stop = new AbortController();
      const { hp, result, ask } = await asking(proxy, {}, { signal: stop.signal });
      await onSocket(proxy);
      stop.abort(new Error("Enough"));
      await expect(result).rejects.toThrow("Enough");
      // It follows the abort down the socket, so the server has read that by the time it replies.
      await hp.asks.create({ question: "And?" });
      await reply(ada, ask, "This");
      await hp.sessions.end(ask.session.id, { reason: "completed" });
      expect((await ada.asks.get(ask.id)).delivery).toBe("interrupted");
    });

    it("ends a wait whose key is revoked", async () => {
      const proxy = await proxyTo(server);
      const { key, credential } = (await server.request("POST", `/v1/agents/${agent.id}/keys`, {})).body;
      const { result } = await asking(proxy, { key });
      const refused = expect(result).rejects.toMatchObject({ code: "unauthenticated" });
      await onSocket(proxy);
      await server.request("DELETE", `/v1/agents/${agent.id}/keys/${credential.id}`);
      await refused;
    });

    it("keeps a process alive while it waits, and no longer, though the socket has hung", async () => {
      const proxy = await proxyTo(server);
      const script = `import { Holdpoint } from "${new URL("../../dist/client/index.js", import.meta.url)}";
        const hp = new Holdpoint({ pollSeconds: 1, timeoutSeconds: 2 });
        console.log((await hp.ask({ question: "Which?" }, { onAsk: ({ id }) => console.log(id) })).answer);`;
      const env = { ...agent.env, HOLDPOINT_URL: proxy.url };
      const child = startProcess(process.execPath, ["--input-type=module", "-e", script], { env });
      const [id] = await child.waitFor(/ask_\w+/);
      await onSocket(proxy);
      proxy.hang();
      await reply(ada, { id }, "This");
      expect(await child.exited).toMatchObject({ code: 0, stdout: `${id}\nThis\n` });
    });
  });
}

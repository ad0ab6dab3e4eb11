import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { runCli, startServer, tempFolder } from "../support/server.ts";

const server = await startServer({ flags: ["--ask-rate", "3"] });
const { port } = new URL(server.url);
const health = () =>
  fetch(`${server.url}/health`).then(
    (reply) => reply.status,
    (error) => error.cause?.code,
  );

it("with a setup token creates nobody, and does not store the token", async () => {
  expect(JSON.parse(server.process().stdout)).toMatchObject({ url: server.url, signInUrl: null, key: null });
  expect((await server.request("GET", "/v1/agents")).body.items).toEqual([]);
  expect((await server.request("GET", "/v1/members")).body.items).toMatchObject([{ name: "Ada" }]);
  expect(existsSync(join(server.data, "setup-token"))).toBe(false);
});

describe("a body over the limit gets 413", () => {
  const post = (headers) => {
    const authorization = `Bearer ${server.token}`;
    return request(`${server.url}/v1/agents`, { method: "POST", headers: { authorization, ...headers } });
  };

  it("when it is declared and never sent, at each door", async () => {
    const { key } = await server.addAgent();
    const doors = [
      ["/v1/agents", server.token],
      ["/v1/asks", key],
      ["/mcp", key],
      ["/v1/setup", ""],
      ["/setup", ""],
    ];
    for (const [path, token] of doors) {
      const headers = { "content-length": 100_000_000, authorization: `Bearer ${token}`, origin: server.url };
      const sending = request(server.url + path, { method: "POST", headers }).on("error", () => {});
      sending.flushHeaders();
      const [reply] = await once(sending, "response");
      expect([path, reply.statusCode, await text(reply)]).toEqual([
        path,
        413,
        expect.stringContaining("over the limit"),
      ]);
      sending.destroy();
    }
  });

  const size = 12 * 2 ** 20;
  const spaces = " ".repeat(size);

  it.each([
    ["with its length", `Content-Length: ${size}\r\n\r\n${spaces}`],
    ["in chunks", `Transfer-Encoding: chunked\r\n\r\n${size.toString(16)}\r\n${spaces}\r\n0\r\n\r\n`],
  ])("and no reset, when a client sends all of it %s before it reads", async (_how, rest) => {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    const head = `POST /v1/agents HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${server.token}\r\n`;
    expect(await new Promise((resolve) => socket.write(head + rest, resolve))).toBeFalsy();
    expect(String((await once(socket, "data"))[0])).toMatch(/^HTTP\/1.1 413/);
    socket.destroy();
  });

  it("and one under it is read, in chunks too", async () => {
    const sending = post();
    sending.write('{"name": ');
    sending.end('"chunked"}');
    const [reply] = await once(sending, "response");
    const { agent } = await json(reply);
    expect(agent.name).toBe("chunked");
  });
});

it("says in one line that the port is busy", async () => {
  expect(await runCli(["serve", "--port", port, "--data", tempFolder()])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: `holdpoint: Port ${port} is already in use on 127.0.0.1. Free it, or change --port.\n`,
  });
});

it("says in one line that the data folder is in use, and by whom", async () => {
  const { code, stderr } = await runCli(["serve", "--port", "0", "--data", server.data]);
  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`^holdpoint: .* already in use by the server at ${server.url} .*\n$`));
  expect(await health()).toBe(200);
});

it.each([
  ["--port", "70000"],
  ["--ask-rate", "many"],
  ["--public-url", "holdpoint.example.com"],
  ["--public-url", "https://example.com/holdpoint"],
])("refuses %s %s as a usage error", async (flag, value) => {
  const { code, stderr } = await runCli(["serve", flag, value]);
  expect(code).toBe(2);
  expect(stderr).toContain(flag);
});

it("limits new asks to --ask-rate", async () => {
  const agent = await server.addAgent("chatty");
  const statuses = [];
  // More than two windows allow, since a minute may turn midway.
  for (let n = 0; n < 7; n++)
    statuses.push((await agent.request("POST", "/v1/asks", { question: `${n}?` })).status);
  expect(statuses.slice(0, 3)).toEqual([201, 201, 201]);
  expect(statuses).toContain(429);
});

it("serves none of Miniflare's own routes, and obeys none of its headers", async () => {
  const anyone = server.requestAs(null);
  const unknown = await anyone("GET", "/cdn-cgi/nothing");
  for (const path of ["explorer", "platform-proxy", "scheduled"]) {
    expect((await anyone("GET", `/cdn-cgi/local/${path}`)).status).toBe(unknown.status);
  }
  const headers = { "MF-Original-URL": `${server.url}/v1/asks`, "MF-Route-Override": "other" };
  expect((await anyone("GET", "/health", undefined, headers)).status).toBe(200);
});

it("builds links from the host and scheme that a tunnel passes on, and logs no link", async () => {
  const headers = {
    host: "hp.example.com",
    "x-forwarded-proto": "https",
    authorization: `Bearer ${server.token}`,
  };
  const call = request(`${server.url}/v1/members/${server.owner.id}/sign-in-links`, {
    method: "POST",
    headers,
  });
  const { signInUrl } = await json((await once(call.end(), "response"))[0]);
  expect(signInUrl).toMatch(/^https:\/\/hp\.example\.com\//);

  await server.requestAs(null)("GET", new URL(signInUrl).pathname);
  await server.restart();
  expect(server.logs()).not.toContain(signInUrl.split("/").at(-1));
});

it("restarts a runtime that crashes", async () => {
  const runtimePid = () => JSON.parse(readFileSync(join(server.data, "server.json"), "utf8")).runtimePid;
  const crashed = runtimePid();
  process.kill(crashed, "SIGKILL");
  await expect.poll(runtimePid).not.toBe(crashed);
  expect((await server.request("GET", "/v1/me")).status).toBe(200);
});

it("frees the port and the folder when only its own process is killed with -9", async () => {
  server.process().child.kill("SIGKILL");
  await expect.poll(health).toBe("ECONNREFUSED");
  await server.restart();
  expect((await server.request("GET", "/v1/me")).status).toBe(200);
});

it("stops cleanly on Ctrl-C, which reaches its whole process group", async () => {
  process.kill(-server.process().child.pid, "SIGINT");
  const { code, stderr } = await server.process().exited;
  expect(code).toBe(0);
  expect(stderr).not.toContain("workerd");
  expect(await health()).toBe("ECONNREFUSED");
});

it("stops cleanly on SIGTERM, without waiting for a parked wait", async () => {
  await server.restart();
  const agent = await server.addAgent("patient");
  const ask = (await agent.request("POST", "/v1/asks", { question: "Still there?" })).body;
  const wait = agent.request("GET", `/v1/asks/${ask.id}?wait=55`).catch(() => "cut off");
  await health();

  expect((await server.stop()).code).toBe(0);
  expect(await wait).toBe("cut off");
  expect(await health()).toBe("ECONNREFUSED");
});

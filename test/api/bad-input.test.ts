import { createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { endpoints } from "../../src/api/routes/index.ts";
import { defaultSettings } from "../../src/contract/workspace.ts";
import worker from "../../src/index.ts";
import cases from "../rules/fixtures/model-input.json" with { type: "json" };
import { receiver } from "../support/receiver.ts";
import {
  deployCall,
  npmToken,
  ORIGIN,
  ok,
  request,
  shipIt,
  stuck,
  unique,
  verdict,
  workspace,
} from "../support/workspace.ts";

describe("input as it is really sent", () => {
  it("is taken from models, or refused with the reason", async () => {
    const { agent } = await workspace();
    for (const { name, body, expect: questions, warns, refused } of cases) {
      const reply = await agent.post("/v1/asks", body);
      if (refused) {
        expect(reply.body, name).toMatchObject({ status: 422, detail: expect.stringContaining(refused) });
        continue;
      }
      const labels = (options) => options.map(({ label }) => label);
      const read = (await agent.read(ok(reply))).questions.map((question) => ({
        ...question,
        labels: labels(question.options),
        recommended: labels(question.options.filter(({ recommended }) => recommended)),
      }));
      expect(read, name).toMatchObject(questions);
      expect(reply.body.warnings.join(), name).toContain(warns ?? "");
    }
  });

  it("is taken from plain `curl -d`, and from PowerShell with its BOM", async () => {
    const { agent } = await workspace();
    const headers = { "Content-Type": "application/x-www-form-urlencoded" };
    for (const start of ["", "\uFEFF"]) {
      const body = `${start}{"question": "a+b & 100%?"}`;
      expect(
        ok(await request("POST", "/v1/asks", { token: agent.token, headers, body })).questions[0].question,
      ).toBe("a+b & 100%?");
    }
  });

  it("is refused as a problem document if it is not JSON, or holds a number that would change", async () => {
    const { agent } = await workspace();
    const broken = await agent.post("/v1/asks", '{"question": ');
    expect([verdict(broken), broken.headers.get("Content-Type")]).toEqual([
      "400 malformed_json",
      "application/problem+json",
    ]);
    expect(
      verdict(await agent.post("/v1/asks", '{"question": "?", "metadata": {"id": 9007199254740993}}')),
    ).toBe("422 invalid");
  });
});

const x = (length) => "x".repeat(length);
const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const note = (fields) => ({ kind: "note", text: "Hello", session: "notes", ...fields });
const choice = (fields) => ({ ...shipIt, session: "run", ...fields });
const asking =
  (make) =>
  (size, { agent }) =>
    agent.post("/v1/asks", make(size));
const deciding =
  (body, make) =>
  async (size, { ada, agent }) =>
    ada.decide(await agent.ask({ ...body, session: "run" }), make(size));

describe("the limit", () => {
  it.for([
    ["questions", 20, asking((size) => ({ questions: many(size, () => shipIt) }))],
    ["options", 50, asking((size) => choice({ options: many(size, String) }))],
    ["question", 8192, asking((size) => choice({ question: "🙂".repeat(size) }))],
    ["text", 8192, asking((size) => note({ text: x(size) }))],
    ["needs", 8192, asking((size) => ({ ...npmToken, needs: x(size) }))],
    ["unblocks", 8192, asking((size) => ({ ...stuck, task: "T", unblocks: x(size) }))],
    ["description", 2048, asking((size) => choice({ options: [{ label: "A", description: x(size) }, "B"] }))],
    ["label", 512, asking((size) => choice({ options: [{ label: x(size) }, "B"] }))],
    ["header", 128, asking((size) => choice({ header: x(size) }))],
    ["context", 65_536, asking((size) => note({ context: x(size) }))],
    [
      "arguments",
      524_288,
      asking((size) => ({ kind: "approval", tool: { name: "t", arguments: { a: x(size - 8) } } })),
    ],
    ["metadata", 16_384, asking((size) => note({ metadata: { a: x(size - 8) } }))],
    ["session", 256, asking((size) => choice({ session: x(size) }))],
    ["task", 256, asking((size) => ({ ...shipIt, task: "🙂".repeat(size) }))],
    ["expiresIn", 2_592_000, asking((size) => choice({ expiresIn: size }))],
    ["Idempotency-Key", 256, (size, { agent }) => agent.post("/v1/asks", shipIt, x(size))],
    ["leaseSeconds", 86_400, (size, { agent }) => agent.post("/v1/sessions", { leaseSeconds: size })],
    ["limit", 200, (size, { agent }) => agent.get(`/v1/asks?limit=${size}`)],
    ["comment", 16_384, deciding(deployCall, (size) => ({ action: "reject", comment: x(size) }))],
    ["value", 32_768, deciding(npmToken, (size) => ({ action: "provide", value: x(size) }))],
  ])("on %s is %i, and a refusal names the field and the limit", async ([field, most, send]) => {
    const people = await workspace();
    ok(await send(most, people));
    const { status, errors } = (await send(most + 1, people)).body;
    expect([status, errors[0].path]).toEqual([422, expect.stringContaining(field)]);
    expect(errors[0].message.replaceAll(",", "")).toContain(String(most));
  });

  it("on nesting is 64 levels, and a deadline or a lease is at least a second", async () => {
    const { agent } = await workspace();
    const nested = (levels) =>
      agent.post(
        "/v1/asks",
        `{"question":"?","metadata":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`,
      );
    const replies = [
      await nested(64),
      await nested(65),
      await nested(200_000),
      await agent.post("/v1/asks", choice({ expiresIn: 0.5 })),
      await agent.post("/v1/sessions", { leaseSeconds: 0 }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([201, 422, 422, 422, 422]);
  });

  it("on a body is 1 MiB, and one that never ends is refused too", async () => {
    const { agent } = await workspace();
    const padded = (size) => agent.post("/v1/asks", JSON.stringify(shipIt).padEnd(size));
    expect([verdict(await padded(2 ** 20)), verdict(await padded(2 ** 20 + 1))]).toEqual([
      "201",
      "413 too_large",
    ]);
    const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });
    const endless = new Request(`${ORIGIN}/v1/asks`, {
      method: "POST",
      body,
      headers: { Authorization: `Bearer ${agent.token}` },
    });
    expect((await worker.fetch(endless, env, createExecutionContext())).status).toBe(413);
  });

  it("on fields refuses 80,000 unknown ones, at any depth, on every route that takes a body", async () => {
    const { ada, agent } = await workspace();
    const fields = (count) =>
      Object.fromEntries(many(count, (index) => [index.toString(36).padStart(4, "k"), 0]));
    const spread = many(1000, () => fields(80));
    const bodies = [fields(80_000), { answers: { q1: fields(80_000) } }, { route: { to: spread } }].map(
      (body) => JSON.stringify({ question: "Which?", ...body }),
    );
    const routes = endpoints.filter(({ body, looseBody }) => body ?? looseBody);
    for (const [index, { method, path, access }] of routes.entries()) {
      if (/guest key/i.test(access)) continue;
      const sent = path === "/v1/asks" ? bodies : [bodies[index % bodies.length]];
      for (const body of sent) {
        const sender = path === "/v1/asks" ? agent : ada;
        const reply = await sender.send(method.toUpperCase(), path.replace(/\{\w+\}/g, "x"), body);
        expect([path, reply.status, reply.body.detail]).toEqual([
          path,
          422,
          expect.stringContaining("Too many fields"),
        ]);
      }
    }
    const options = many(50, (index) => ({ label: `${index}`, ...fields(80) }));
    for (const given of [options, JSON.stringify(options)]) {
      const body = { questions: many(20, () => ({ question: "Which?", options: given })) };
      expect((await agent.post("/v1/asks", body)).body.detail).toContain("Too many fields");
      const call = {
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "ask_question", arguments: body },
      };
      const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
      expect((await request("POST", "/mcp", { token: agent.token, headers, body: call })).text).toContain(
        "Too many fields",
      );
    }
    ok(await agent.post("/v1/asks", { kind: "approval", tool: { name: "t", arguments: fields(45_000) } }));
  });

  it.for([
    ["limit=many", "limit: Must be a number."],
    ["limit=1.5", "limit: Must be a whole number."],
    ["limit=-1", "limit: Must be at least 1."],
    ["limit=Infinity", "limit: Must be a number."],
  ])("on a page is put in plain words on every list: %s", async ([query, words]) => {
    const { ada } = await workspace();
    for (const { path } of endpoints.filter((route) => route.query?.shape.limit))
      expect((await ada.get(`${path.replace(/\{\w+\}/g, "x")}?${query}`)).body.detail, path).toBe(words);
  });

  it.for([
    ["soon", "Must be a number."],
    [[60], "Must be a number."],
    [0, "Must be at least 1."],
    [1e300, "Must be at most 86,400."],
  ])("on a lease is put in plain words: %j", async ([leaseSeconds, words]) => {
    const { agent } = await workspace();
    expect((await agent.post("/v1/sessions", { leaseSeconds })).body.detail).toBe(`leaseSeconds: ${words}`);
  });

  it("on new asks is 600 a minute for each agent, and spares a replay", async () => {
    const { ada, agent } = await workspace();
    const first = await agent.ask(choice(), "k");
    // The limiter's minute may turn over, so spend the allowance until a request meets its end.
    const refusal = async () => {
      while ((await env.ASK_RATE.limit({ key: agent.id })).success);
      const reply = await agent.post("/v1/asks", choice());
      return [verdict(reply), reply.headers.has("Retry-After")];
    };
    await expect.poll(refusal).toEqual(["429 rate_limited", true]);
    expect((await agent.ask(choice(), "k")).id).toBe(first.id);
    expect(verdict(await (await ada.addAgent()).post("/v1/asks", shipIt))).toBe("201");
  });
});

const AWKWARD = [
  "",
  " ",
  "\0",
  "\ud800",
  "__proto__",
  "constructor",
  "%",
  "'; drop table asks; --",
  "-1",
  "1e999",
  "x".repeat(300),
];
const WORDS = [
  "answer",
  "approve",
  "provide",
  "note",
  "assist",
  "approval",
  "pass",
  "completed",
  "admin",
  "q1",
  "o1",
  "Ada",
];
const text = fc.constantFrom(...AWKWARD, ...WORDS);
const leaf = fc.oneof(text, fc.constantFrom(null, true, 0, -1, 1.5, 1e300), fc.jsonValue({ maxDepth: 2 }));
const value = fc.oneof(leaf, fc.array(leaf, { maxLength: 2 }), fc.dictionary(text, leaf, { maxKeys: 2 }));
const fieldsOf = (schema) =>
  schema?.options ? schema.options.flatMap(fieldsOf) : Object.keys(schema?.shape ?? {});
const objectOf = (schema, values) =>
  fc.dictionary(fc.constantFrom("__proto__", ...fieldsOf(schema)), values, { maxKeys: 3 });
const escaped = (part) => (part === "%" ? "%E0%A4%" : encodeURIComponent(part.toWellFormed()));

describe("any input", () => {
  // Signing out would end the run. It takes no input.
  const routes = endpoints.filter(({ path }) => path !== "/v1/me/credential");

  it("to any route gets a reply under 500, and a refusal changes nothing", async () => {
    receiver();
    const owner = (await workspace()).ada;
    let refusals = 0;
    let scene = await newScene(owner);
    for (const { method, path, query, body, looseBody } of routes) {
      const { agent, ask } = scene;
      const subject = path.split("/")[2];
      const known = { asks: ask.id, sessions: ask.session.id, tasks: ask.task, agents: agent.id }[subject];
      const reads = {
        asks: () => owner.events(ask.session),
        sessions: () => owner.events(ask.session),
        tasks: () => owner.task(ask.task),
      };
      const state = reads[subject] ?? administered;
      let changed = false;
      const bodies = fc.oneof(
        { weight: 5, arbitrary: objectOf(body ?? looseBody, value) },
        value,
        fc.uint8Array(),
      );
      const input = fc.record({
        asAgent: fc.boolean(),
        id: fc.oneof(text, fc.constant(known ?? "x")),
        search: objectOf(query, text),
        sent: method === "get" ? fc.constant(undefined) : bodies,
      });
      let before = method === "get" ? null : await state();
      const property = fc.asyncProperty(input, async ({ asAgent, id, search, sent }) => {
        const pairs = Object.entries(search).map(([name, given]) => `${name}=${escaped(given)}`);
        const url = `${path.replace(/\{\w+\}/g, escaped(id))}?${pairs.join("&")}`;
        const reply = await (asAgent ? agent : owner).send(method.toUpperCase(), url, sent);
        expect(reply.status, `${method} ${path}: ${reply.text.slice(0, 200)}`).toBeLessThan(500);
        if (reply.status >= 400) refusals++;
        if (method === "get") return;
        if (reply.status >= 400) return void expect(await state()).toEqual(before);
        before = await state();
        changed = true;
      });
      await fc.assert(property, { seed: 7, numRuns: body || looseBody ? 12 : 4, endOnFailure: true });
      if (changed) scene = await newScene(owner);
    }
    expect(refusals).toBeGreaterThan(routes.length);
  }, 180_000);
});

async function newScene(owner) {
  ok(await owner.patch("/v1/settings", defaultSettings));
  const agent = await owner.addAgent();
  return { agent, ask: await agent.ask({ ...shipIt, session: "run", task: unique() }) };
}

/** Every act of administration commits together with its line in the audit log. */
function administered() {
  return env.DB.prepare(
    "select count(*) from events where subject not like 'ask%' and subject not like 'ses%' and task is null",
  ).first();
}

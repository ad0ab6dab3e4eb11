import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import {
  Annotation,
  Command,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { AIMessage, tool } from "langchain";
import { describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import * as claude from "../../../src/client/adapters/claude.ts";
import * as langgraph from "../../../src/client/adapters/langgraph.ts";
import { Holdpoint, verifyWebhook } from "../../../src/client/index.ts";
import { phoneOf } from "../../support/phone.ts";
import { startProcess, startServer, tempFolder } from "../../support/server.ts";
import { editing, rigs } from "./rigs.ts";

const server = await startServer({ flags: ["--allow-private-webhooks"] });
const deploy = ["deploy", { env: "production" }];
const region = ["ask_human", { question: "Which region?", options: ["EU", "US"] }];

async function setUp() {
  const agent = await server.addAgent();
  const holdpoint = new Holdpoint({ url: server.url, key: agent.key, session: "release", task: null });
  return { agent, ada: phoneOf(server, agent), options: { holdpoint }, exiting: { holdpoint, wait: false } };
}

/** Registers a webhook for the agent's settled asks, and calls `resume` for each one that it verifies. */
async function onSettled(agent, resume) {
  const receiver = createServer(async (request, response) => {
    await verifyWebhook({ body: await text(request), headers: request.headers, secret });
    response.writeHead(204).end();
    await resume();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => receiver.close().closeAllConnections());
  const secret = await register(agent, receiver.address().port);
}

async function register(agent, port) {
  const webhook = { url: `http://127.0.0.1:${port}/`, events: ["ask.settled"], agentId: agent.id };
  return (await server.request("POST", "/v1/webhooks", webhook)).body.secret;
}

describe.each(Object.entries(rigs))("%s", (_name, rigOf) => {
  it("puts the tool's schema on the card", async () => {
    const { options } = await setUp();
    const { asks } = await rigOf([deploy]).go({ ...options, wait: false });
    expect(asks[0].tool.schema).toMatchObject({ properties: { env: { type: "string" } }, required: ["env"] });
  });

  it("runs an approved call once, and gives the model the comment and the answer", async () => {
    const { ada, options } = await setUp();
    const rig = rigOf([deploy, region]);
    const running = rig.go({ ...options, context: ({ name }) => `About ${name}` });
    for (const _ of [deploy, region]) {
      const card = await ada.nextCard();
      expect(card.context).toBe(`About ${card.tool?.name ?? "ask_human"}`);
      if (card.kind === "approval") await ada.approve(card, { comment: "Watch the logs" });
      else await ada.answer(card, { text: "Antarctica" });
    }
    expect((await running).status).toBe("done");
    expect(rig.ran).toEqual(["production"]);
    expect(rig.told.match(/Watch the logs|Antarctica/g).sort()).toEqual(["Antarctica", "Watch the logs"]);
    for (const card of await ada.list()) expect((await ada.read(card)).delivery).toBe("consumed");
  });

  it("reports how each approved call went", async () => {
    for (const env of ["production", "broken"]) {
      const { ada, options } = await setUp();
      const running = rigOf([["deploy", { env }]]).go(options);
      const card = await ada.approve(await ada.nextCard());
      // LangChain lets a tool's error end the run.
      await running.catch((error) => expect(error.message).toContain("No such cluster"));
      expect((await ada.read(card)).result).toMatchObject({ ok: env === "production" });
    }
  });

  it.each([
    ["rejected", (ada, card) => ada.reject(card, "Not on a Friday"), "Not on a Friday"],
    ["steered", (ada, card) => ada.say(card, "Fix the tests first", true), "Fix the tests first"],
    ["asked back", (ada, card) => ada.askBack(card, "Why?"), "Why?\\n\\nAnswer that first: then ask again"],
  ])("never runs a call that was %s", async (_fate, act, told) => {
    const { ada, options } = await setUp();
    const rig = rigOf([deploy]);
    const running = rig.go(options);
    await act(ada, await ada.nextCard());
    expect((await running).status).toBe("done");
    expect(rig.ran).toEqual([]);
    expect(rig.told).toContain(told);
  });

  it("never runs a call whose approval was revoked", async () => {
    const { ada, exiting } = await setUp();
    const rig = rigOf([deploy]);
    const { asks, saved } = await rig.go(exiting);
    await ada.say(await ada.approve(asks[0]), "Fix the tests first", true);
    expect((await rig.go(exiting, saved)).status).toBe("done");
    expect(rig).toMatchObject({ ran: [], told: expect.stringContaining("took this approval back") });
  });

  it("exits, asks once under replay, and runs each call once across two replicas and a later replay", async () => {
    const { ada, options, exiting } = await setUp();
    const rig = rigOf([deploy, ["deploy", { env: "staging" }]]);
    const { status, asks, saved } = await rig.go(exiting);
    expect([status, asks.length]).toEqual(["waiting", 2]);
    await ada.approve(asks[0]);
    expect(await rig.go(exiting, saved)).toMatchObject({ status: "waiting", asks: [{ id: asks[1].id }] });
    expect(rig.ran).toEqual([]);

    await ada.approve(asks[1]);
    const replicas = await Promise.all([rig.go(exiting, saved), rig.go(exiting, saved)]);
    expect(replicas.map(({ status }) => status)).toContain("done");
    expect((await rig.go(exiting, saved)).status).toBe("taken");
    expect((await rig.go(options, saved)).status).toBe("done");
    expect(rig.told).toContain("already used");
    expect(rig.ran.sort()).toEqual(["production", "staging"]);
  });

  it("exits, and goes on from each webhook", async () => {
    const { ada, agent, exiting } = await setUp();
    const rig = rigOf([deploy, region]);
    const outcomes = [await rig.go(exiting)];
    await onSettled(agent, async () => outcomes.push(await rig.go(exiting, outcomes.at(-1).saved)));
    for (const turn of [0, 1]) {
      const [card] = outcomes[turn].asks;
      await (card.kind === "approval" ? ada.approve(card) : ada.answer(card, { text: "Antarctica" }));
      await expect.poll(() => outcomes.length).toBe(turn + 2);
    }
    expect(outcomes.map(({ status }) => status)).toEqual(["waiting", "waiting", "done"]);
    expect(rig.ran).toEqual(["production"]);
    expect(rig.told).toContain("Antarctica");
  });

  it("follows the operator's policy, and tells a model that its question was malformed", async () => {
    const { ada, agent, options } = await setUp();
    const toolPolicy = [
      { tool: "deploy", arguments: { env: "staging" }, verdict: "allow" },
      { tool: "*", verdict: "deny" },
    ];
    await server.request("PATCH", `/v1/agents/${agent.id}`, { toolPolicy });
    const rig = rigOf([deploy, ["deploy", { env: "staging" }], ["ask_human", { question: " " }]]);
    await rig.go(options);
    expect(rig.ran).toEqual(["staging"]);
    expect(rig.told).toContain("policy forbids");
    expect(rig.told).toContain("Nobody was asked");
    expect(await ada.list()).toEqual([]);
  });
});

it("no framework runs a call that expired", async () => {
  const expiring = Object.entries(rigs).map(async ([name, rigOf]) => {
    const { options } = await setUp();
    const rig = rigOf([deploy]);
    expect((await rig.go({ ...options, expiresIn: 1 })).status, name).toBe("done");
    expect(rig, name).toMatchObject({ ran: [], told: expect.stringContaining("Nobody decided") });
  });
  await Promise.all(expiring);
});

it.each(Object.entries(editing))(
  "%s runs an edited call, and tells the model of the edit",
  async (_name, rigOf) => {
    const { ada, options } = await setUp();
    const rig = rigOf([deploy]);
    const running = rig.go(options);
    await ada.approve(await ada.nextCard(), { arguments: { env: "staging" } });
    await running;
    expect(rig.ran).toEqual(["staging"]);
    expect(rig.told).toContain("Ada edited the call");
  },
);

it("OpenAI Agents shows a number that parsing would round as the model wrote it", async () => {
  const { exiting } = await setUp();
  const written = '{"env":"production","account":9007199254740993}';
  const { asks } = await rigs["OpenAI Agents"]([["deploy", written]]).go(exiting);
  expect(asks[0].tool.arguments).toBe(written);
});

it("a LangGraph node that is retried after its tool ran does not run it again", async () => {
  const { ada, options } = await setUp();
  const human = langgraph.holdpoint(options);
  let runs = 0;
  async function release() {
    const { answers } = interrupt({ question: "Which region?", options: ["EU", "US"] });
    const verdict = await human.approve({ name: "deploy", arguments: { region: answers.q1.labels[0] } });
    if (!verdict.allowed) return { said: verdict.message };
    runs++;
    throw new Error("The connection dropped.");
  }
  const graph = new StateGraph(Annotation.Root({ said: Annotation() }))
    .addNode("release", release, { retryPolicy: { initialInterval: 1, jitter: false, logWarning: false } })
    .addEdge(START, "release")
    .compile({ checkpointer: new MemorySaver() });
  const running = human.invoke(graph, { said: "" }, { configurable: { thread_id: "thread" } });
  await ada.answer(await ada.nextCard(), { selected: ["o2"] });
  expect((await ada.approve(await ada.nextCard())).tool.arguments).toEqual({ region: "US" });
  expect((await running).result.said).toContain("already used");
  expect(runs).toBe(1);
});

describe("LangGraph tools that run side by side in one node", () => {
  const config = { configurable: { thread_id: "thread" } };

  /** `work(env)` is what a tool does before it reaches its guard. */
  function graphOf(options, calls, work = () => {}) {
    const human = langgraph.holdpoint(options);
    const ran = [];
    async function guarded({ env }) {
      await work(env);
      const verdict = await human.approve({ name: "deploy", arguments: { env } });
      if (!verdict.allowed) return verdict.message;
      ran.push(verdict.arguments.env);
      return `Deployed to ${verdict.arguments.env}.`;
    }
    const tools = [
      tool(guarded, { name: "deploy", schema: z.object({ env: z.string() }) }),
      langgraph.askHuman,
    ];
    const graph = new StateGraph(MessagesAnnotation)
      .addNode("tools", new ToolNode(tools))
      .addEdge(START, "tools")
      .compile({ checkpointer: new MemorySaver() });
    const tool_calls = calls.map(([name, args], at) => ({ name, args, id: `call_${at}` }));
    const start = () =>
      human.invoke(graph, { messages: [new AIMessage({ content: "", tool_calls })] }, config);
    return { ran, start, resume: () => human.invoke(graph, null, config) };
  }
  const resultsOf = ({ result }) => result.messages.slice(1).map(({ content }) => content);
  const both = ["eu", "us"].map((env) => ["deploy", { env }]);

  it.each([[[0, 1]], [[1, 0]]])(
    "each get their own decision and keep their result, decided in the order %j",
    async (order) => {
      const { ada, exiting } = await setUp();
      const { ran, start, resume } = graphOf(exiting, both);
      const { asks } = await start();
      expect(asks.map(({ tool }) => tool.arguments.env)).toEqual(["eu", "us"]);
      const decide = (at) => ada.approve(asks[at], at === 1 ? { arguments: { env: "us-west" } } : {});
      await decide(order[0]);
      expect([(await resume()).status, ran]).toEqual(["waiting", []]);
      await decide(order[1]);
      expect(resultsOf(await resume())).toEqual(["Deployed to eu.", "Deployed to us-west."]);
      expect(ran.sort()).toEqual(["eu", "us-west"]);
    },
  );

  it.each([
    ["one is always late", () => (env) => env === "us" && sleep(100)],
    [
      "they swap places at each rerun",
      (turn = 0) =>
        (env) =>
          (turn++ >> 1) % 2 === Number(env === "eu") && sleep(100),
    ],
  ])("do so when %s", async (_case, workOf) => {
    for (const refused of ["eu", "us"]) {
      const { ada, options } = await setUp();
      const onAsk = (ask) =>
        ask.tool.arguments.env === refused ? ada.reject(ask, "Not there") : ada.approve(ask);
      const { ran, start } = graphOf({ ...options, onAsk }, both, workOf());
      const expected = (env) =>
        env === refused ? expect.stringContaining("Not there") : `Deployed to ${env}.`;
      expect(resultsOf(await start())).toEqual([expected("eu"), expected("us")]);
      expect(ran).toEqual([refused === "eu" ? "us" : "eu"]);
    }
  });

  it("need an approval each for identical calls, and get their own answers to questions", async () => {
    const { ada, exiting } = await setUp();
    const { ran, start, resume } = graphOf(exiting, [
      region,
      deploy,
      deploy,
      ["ask_human", { question: "When?" }],
    ]);
    const { asks } = await start();
    const [first, second] = asks.filter(({ kind }) => kind === "approval");
    await ada.approve(first);
    await ada.reject(second);
    for (const ask of asks.filter(({ kind }) => kind === "question").reverse())
      await ada.answer(ask, { text: ask.questions[0].question === "When?" ? "Tomorrow" : "Antarctica" });
    const results = resultsOf(await resume());
    expect([results[0], results[3]]).toEqual([
      expect.stringContaining("Antarctica"),
      expect.stringContaining("Tomorrow"),
    ]);
    expect(ran).toEqual(["production"]);
  });

  function nodeOf(human, argumentsOf) {
    return new StateGraph(Annotation.Root({ verdict: Annotation() }))
      .addNode("release", async () => ({
        verdict: await human.approve({ name: "deploy", arguments: argumentsOf() }),
      }))
      .addEdge(START, "release")
      .compile({ checkpointer: new MemorySaver() });
  }

  it("are refused a call that changed after it was approved", async () => {
    const { ada, options } = await setUp();
    const human = langgraph.holdpoint({ ...options, onAsk: (ask) => ada.approve(ask) });
    let turn = 0;
    const { result } = await human.invoke(
      nodeOf(human, () => ({ turn: turn++ })),
      {},
      config,
    );
    expect(result.verdict).toMatchObject({ allowed: false, message: expect.stringContaining("changed") });
  });

  it("take a resume value as 0.1.0 stored it", async () => {
    const { ada, exiting } = await setUp();
    const human = langgraph.holdpoint(exiting);
    const graph = nodeOf(human, () => deploy[1]);
    const { id } = await ada.approve((await human.invoke(graph, {}, config)).asks[0]);
    expect((await graph.invoke(new Command({ resume: { askId: id } }), config)).verdict.allowed).toBe(true);
  });
});

it("an adapter throws on a bad option of its own, and does not blame the model", async () => {
  const { options } = await setUp();
  const going = rigs["AI SDK"]([region]).go({ ...options, expiresIn: -1 });
  await expect(going).rejects.toMatchObject({ code: "invalid" });
});

describe("the Claude Agent SDK", () => {
  const { signal } = new AbortController();
  const bash = { command: "rm -rf dist" };
  const fire = (hooks, hook_event_name, more) =>
    hooks[hook_event_name][0].hooks[0]({ hook_event_name, tool_use_id: "toolu_1", ...more }, "toolu_1", {
      signal,
    });

  it("allows an edited call once, and tells the model afterwards", async () => {
    const { ada, options } = await setUp();
    const { canUseTool, hooks } = claude.holdpoint(options);
    const use = () => canUseTool("Bash", bash, { toolUseID: "toolu_1", signal });
    const first = use();
    await ada.approve(await ada.nextCard(), {
      arguments: { command: "rm -rf dist/tmp" },
      comment: "Only tmp",
    });
    expect(await first).toEqual({ behavior: "allow", updatedInput: { command: "rm -rf dist/tmp" } });
    expect((await fire(hooks, "PostToolUse")).hookSpecificOutput.additionalContext).toMatch(
      /edited.*Only tmp/s,
    );
    expect((await ada.read((await ada.list())[0])).result).toMatchObject({ ok: true });
    expect(await use()).toEqual({ behavior: "deny", message: expect.stringContaining("already used") });
  });

  it.each([{ matchedAskRule: { source: "userSettings", toolName: "Bash" } }, { autoModeUnchecked: true }])(
    "takes a call with %j to a person, whatever the policy allows",
    async (forced) => {
      const { ada, agent, options } = await setUp();
      const toolPolicy = [
        { tool: "Bash", verdict: "allow" },
        { tool: "Write", verdict: "deny" },
      ];
      await server.request("PATCH", `/v1/agents/${agent.id}`, { toolPolicy });
      const use = (name, more) =>
        claude.holdpoint(options).canUseTool(name, bash, { toolUseID: "toolu_1", signal, ...more });
      expect(await use("Bash")).toStrictEqual({ behavior: "allow", updatedInput: bash });
      expect((await use("Write", forced)).behavior).toBe("deny");
      const using = use("Bash", forced);
      await ada.reject(await ada.nextCard(), "Not that folder");
      expect(await using).toEqual({ behavior: "deny", message: expect.stringContaining("Not that folder") });
    },
  );

  it("sends no input for an unedited call that an ask rule matched, unless it is ExitPlanMode", async () => {
    const { ada, options } = await setUp();
    const { canUseTool } = claude.holdpoint({ ...options, onAsk: (ask) => ada.approve(ask) });
    const plan = { plan: "Tidy up" };
    const matchedAskRule = { source: "userSettings", toolName: "*" };
    expect(await canUseTool("Bash", bash, { toolUseID: "toolu_1", signal, matchedAskRule })).toStrictEqual({
      behavior: "allow",
    });
    expect(
      (await canUseTool("ExitPlanMode", plan, { toolUseID: "toolu_2", signal, matchedAskRule })).updatedInput,
    ).toEqual(plan);
  });

  it("does not override an approval that its hook took, when an ask rule prompts for the same call", async () => {
    const { ada, exiting } = await setUp();
    const { canUseTool, hooks } = claude.holdpoint(exiting);
    const gate = async () =>
      (await fire(hooks, "PreToolUse", { tool_name: "Bash", tool_input: bash })).hookSpecificOutput;
    await gate();
    await ada.approve(await ada.nextCard());
    expect(await gate()).toEqual({ hookEventName: "PreToolUse", permissionDecision: "allow" });
    const use = async () => (await canUseTool("Bash", bash, { toolUseID: "toolu_1", signal })).behavior;
    expect([await use(), await use()]).toEqual(["allow", "deny"]);
  });

  it("denies a call whose approval was revoked", async () => {
    const { ada, exiting } = await setUp();
    const { canUseTool, hooks } = claude.holdpoint(exiting);
    await fire(hooks, "PreToolUse", { tool_name: "Bash", tool_input: bash });
    await ada.say(await ada.approve(await ada.nextCard()), "Fix the tests first", true);
    expect(await canUseTool("Bash", bash, { toolUseID: "toolu_1", signal })).toEqual({
      behavior: "deny",
      message: expect.stringContaining("took this approval back"),
    });
  });

  it("answers AskUserQuestion in its input", async () => {
    const { ada, options } = await setUp();
    const labels = ["EU", "US"].map((label) => ({ label, description: label }));
    const input = {
      questions: [{ question: "Where?", header: "Region", options: labels, multiSelect: true }],
    };
    const asking = claude
      .holdpoint(options)
      .canUseTool("AskUserQuestion", input, { toolUseID: "toolu_1", signal });
    await ada.answer(await ada.nextCard(), { selected: ["o1", "o2"] });
    expect(await asking).toEqual({
      behavior: "allow",
      updatedInput: { ...input, answers: { "Where?": "EU, US" } },
    });
  });

  it("withdraws and denies when the query is aborted", async () => {
    const { ada, options } = await setUp();
    const query = new AbortController();
    const onAsk = () => query.abort();
    const { canUseTool } = claude.holdpoint({ ...options, onAsk });
    expect((await canUseTool("Bash", bash, { toolUseID: "toolu_1", signal: query.signal })).behavior).toBe(
      "deny",
    );
    expect((await ada.read(await ada.nextCard())).outcome.reason).toBe("withdrawn");
  });

  it("defers a call, and on the webhook allows it to one resumed query", async () => {
    const { ada, agent, exiting } = await setUp();
    const decision = async () => {
      const reply = await fire(claude.holdpoint(exiting).hooks, "PreToolUse", {
        tool_name: "Bash",
        tool_input: bash,
      });
      return reply.hookSpecificOutput.permissionDecision;
    };
    expect([await decision(), await decision()]).toEqual(["defer", "defer"]);
    const resumed = [];
    await onSettled(agent, async () => resumed.push(...(await Promise.all([decision(), decision()])).sort()));
    await ada.approve(await ada.nextCard());
    await expect.poll(() => resumed).toEqual(["allow", "defer"]);
  });
});

async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

describe("the examples", () => {
  const start = (name, args, options) =>
    startProcess(process.execPath, [resolve(`examples/${name}.mjs`), ...args], options);

  it.each(["claude", "openai-agents", "ai-sdk", "langgraph"])(
    "%s asks, is approved and deploys",
    async (name) => {
      const { ada, agent } = await setUp();
      const example = start(name, [], { env: agent.env });
      await example.waitFor(/Waiting for a person/);
      await ada.answer(await ada.nextCard(), { selected: ["o1"] });
      await ada.approve(await ada.nextCard());
      expect(await example.exited).toMatchObject({ code: 0, stdout: "Deployed to production.\nFinished.\n" });
    },
  );

  it("a run that has exited goes on in the process that gets the webhook", async () => {
    const { ada, agent } = await setUp();
    const cwd = tempFolder();
    expect((await start("resume-from-webhook", ["start"], { env: agent.env, cwd }).exited).code).toBe(0);
    const port = await freePort();
    const secret = await register(agent, port);
    const receiver = start("resume-from-webhook", [`${port}`], {
      env: { ...agent.env, WEBHOOK_SECRET: secret },
      cwd,
    });
    await receiver.waitFor(/Listening/);
    await ada.approve(await ada.nextCard());
    await receiver.waitFor(/^Deployed to production.\nFinished.\n$/);
  });
});

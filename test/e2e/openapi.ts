import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { Validator } from "@cfworker/json-schema";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { WebhookType } from "../../src/contract/webhook.ts";
import { startProcess, tempFolder } from "../support/server.ts";

const PROGRAM = `
import { answerAsk, createAsk, getAsk } from "./client.ts";

declare const process: { argv: string[] };
const [agent, member] = process.argv.slice(2).map((key) => ({ headers: { authorization: "Bearer " + key } }));

const asked = await createAsk({ question: "Which database?", options: ["Postgres", "SQLite"] }, {}, agent);
if (asked.status !== 201) throw new Error(JSON.stringify(asked.data));
const waiting = getAsk(asked.data.id, { wait: 30 }, agent);
await answerAsk(asked.data.id, { action: "answer", answers: { q1: { selected: ["o2"] } } }, member);
const read = await waiting;
if (read.status === 200) console.log(read.data.outcome?.answers?.q1.labels?.join());
`;

export const describeOpenApi = (server) =>
  describe("the OpenAPI document", () => {
    let document;
    beforeAll(async () => {
      document = (await server.request("GET", "/openapi.json")).body;
    });

    it("gives each operation a name of its own that a function can have", () => {
      const operations = Object.values({ ...document.paths, ...document.webhooks }).flatMap(Object.values);
      const ids = operations.map(({ operationId }) => operationId);
      expect(ids).toEqual(expect.arrayContaining(["createAsk", "onTaskResume"]));
      expect(ids.filter((id, at) => !/^[a-z][A-Za-z]+$/.test(id ?? "") || ids.indexOf(id) !== at)).toEqual(
        [],
      );
    });

    it("describes each webhook as it is sent", async () => {
      expect(Object.keys(document.webhooks).sort()).toEqual([...WebhookType.options, "webhook.test"].sort());
      const sent = new Map();
      const receiver = createServer(async (request, response) => {
        const event = await json(request);
        sent.set(event.type, { event, headers: request.headers });
        response.end();
      }).listen(0, "127.0.0.1");
      onTestFinished(() => receiver.close());
      await once(receiver, "listening");
      const agent = await server.addAgent("described");
      const url = `http://127.0.0.1:${receiver.address().port}`;
      const { webhook } = (await server.request("POST", "/v1/webhooks", { url, agentId: agent.id })).body;

      await server.request("POST", `/v1/webhooks/${webhook.id}/test`);
      const { body: ask } = await agent.request("POST", "/v1/asks", { question: "Go?", task: "DESCRIBED" });
      await agent.request("POST", `/v1/sessions/${ask.session.id}/end`, { reason: "inconclusive" });
      await server.request("POST", `/v1/asks/${ask.id}/answer`, {
        action: "answer",
        answers: { q1: { text: "Go" } },
      });
      const oneOfEachShape = ["webhook.test", "ask.settled", "session.ended", "task.blocked", "task.resume"];
      await expect.poll(() => [...sent.keys()]).toEqual(expect.arrayContaining(oneOfEachShape));

      for (const [type, { event, headers }] of sent) {
        const { parameters, requestBody } = document.webhooks[type].post;
        const validator = new Validator(
          { ...requestBody.content["application/json"].schema, components: document.components },
          "2020-12",
        );
        expect(validator.validate(event).errors, type).toEqual([]);
        expect(validator.validate({ ...event, data: {} }).valid, type).toBe(false);
        expect(Object.keys(headers)).toEqual(expect.arrayContaining(parameters.map(({ name }) => name)));
      }
    });

    it("generates a client, with Orval, that type-checks, asks and answers", async () => {
      const cwd = tempFolder();
      const node = (...args) => startProcess(process.execPath, args, { cwd }).exited;
      const output = { target: "client.ts", client: "fetch", baseUrl: server.url };
      writeFileSync(join(cwd, "openapi.json"), JSON.stringify(document));
      writeFileSync(join(cwd, "package.json"), JSON.stringify({ type: "module" }));
      writeFileSync(
        join(cwd, "orval.config.mjs"),
        `export default ${JSON.stringify({ api: { input: "openapi.json", output } })}`,
      );
      writeFileSync(join(cwd, "main.ts"), PROGRAM);

      expect(await node(resolve("node_modules/.bin/orval"))).toMatchObject({ code: 0, stderr: "" });
      const flags = "--noEmit --strict --allowImportingTsExtensions --module nodenext --lib es2023,dom".split(
        " ",
      );
      expect(await node(resolve("node_modules/.bin/tsc"), ...flags, "main.ts")).toMatchObject({
        code: 0,
        stdout: "",
      });
      const { key } = await server.addAgent("generated");
      expect(await node("main.ts", key, server.token)).toMatchObject({ code: 0, stdout: "SQLite\n" });
    }, 120_000);
  });

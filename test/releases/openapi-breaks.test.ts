import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { findBreaks } from "./openapi-breaks.mjs";

const released = JSON.parse(readFileSync(`${import.meta.dirname}/0.1.0/openapi.json`, "utf8"));

function breaksAfter(change) {
  const document = structuredClone(released);
  const start = document.paths["/v1/sessions"].post;
  const startBody = start.requestBody.content["application/json"].schema;
  change({ paths: document.paths, schemas: document.components.schemas, start, startBody });
  return findBreaks(released, document).join("\n");
}

it("fails when an operation is renamed", () => {
  const [was, is] = ["getHealth", "health"].map((operationId) => ({
    paths: { "/health": { get: { operationId, security: [], responses: {} } } },
  }));
  expect(findBreaks(was, is)).toEqual(["GET /health is no longer getHealth"]);
});

it("lets the API grow", () => {
  const grown = breaksAfter(({ paths, schemas, startBody }) => {
    paths["/v1/labels"] = paths["/v1/tasks"];
    startBody.properties.label = { type: "string" };
    startBody.properties.name.maxLength = 1024;
    schemas.Task.properties.labels = { type: "array" };
    schemas.Task.properties.status.enum.push("paused");
  });
  expect(grown).toBe("");
});

it.each([
  ["a route is removed", ({ paths }) => delete paths["/v1/resumes"], "GET /v1/resumes is gone"],
  ["a parameter is removed", ({ start }) => start.parameters.pop(), "Idempotency-Key is gone"],
  ["a status is removed", ({ start }) => delete start.responses[200], "POST /v1/sessions 200 is no longer"],
  ["a request field is removed", ({ startBody }) => delete startBody.properties.stage, "body.stage is gone"],
  [
    "a request field becomes required",
    ({ startBody }) => Object.assign(startBody, { required: ["name"] }),
    "name is now required",
  ],
  ["a limit is lowered", ({ startBody }) => startBody.properties.name.maxLength--, "narrowed its maxLength"],
  [
    "null is no longer taken",
    ({ startBody }) => Object.assign(startBody.properties.name, { type: "string" }),
    "name is no longer null",
  ],
  ["a decision is removed", ({ schemas }) => schemas.Decision.oneOf.pop(), "lost the value acknowledge"],
  [
    "a nested reply field is removed",
    ({ schemas }) => delete schemas.Option.properties.label,
    "options[].label is gone",
  ],
  [
    "a reply field becomes optional",
    ({ schemas }) => schemas.Task.required.shift(),
    "id is no longer always there",
  ],
  [
    "a reply field may be null",
    ({ schemas }) => Object.assign(schemas.Task.properties.url, { type: ["string", "null"] }),
    "url may now be null",
  ],
  [
    "an open route is closed",
    ({ paths }) => paths["/health"].get.security.push({ bearer: [] }),
    "now needs a credential",
  ],
])("fails when %s", (_, change, fault) => {
  expect(breaksAfter(change)).toContain(fault);
});

import { expect, it } from "vitest";
import { z } from "zod";
import { AgentChange, MemberInput } from "../../src/contract/access.ts";
import { AuditQuery } from "../../src/contract/audit.ts";
import { Decision } from "../../src/contract/decision.ts";
import { parse } from "../../src/contract/errors.ts";
import { StartInput } from "../../src/contract/session.ts";
import { PageQuery } from "../../src/contract/values.ts";
import { SettingsInput } from "../../src/contract/workspace.ts";

const Either = z.object({ for: z.union([z.enum(["session", "always"]), z.number().max(60)]) });

it.for([
  ["limit: Must be a number.", PageQuery, { limit: "many" }],
  ["limit: Must be a whole number.", PageQuery, { limit: "1.5" }],
  ["limit: Must be at least 1.", PageQuery, { limit: "0" }],
  ["limit: Must be at most 200.", PageQuery, { limit: "201" }],
  ["cursor: Too long: the limit is 1,024 characters. Shorten it.", PageQuery, { cursor: "x".repeat(1025) }],
  ["leaseSeconds: Must be a number.", StartInput, { leaseSeconds: "soon" }],
  ["leaseSeconds: Must be at most 86,400.", StartInput, { leaseSeconds: 1e6 }],
  ["retentionDays: Must be more than 0.", SettingsInput, { retentionDays: 0 }],
  ["doors: Must not be empty.", SettingsInput, { doors: [] }],
  ["doors: Must be a list.", SettingsInput, { doors: "web" }],
  ["questionsEnabled: Must be true or false.", SettingsInput, { questionsEnabled: "no" }],
  ["responders: Too many: the limit is 50.", AgentChange, { responders: Array(51).fill("mem_a") }],
  ["name: Required. Give text.", MemberInput, {}],
  ["name: Must not be blank.", MemberInput, { name: " " }],
  ['role: Must be "admin" or "member".', MemberInput, { name: "Cy", role: "owner" }],
  [
    "since: Must be a time such as 2026-01-31T09:00:00Z or a date such as 2026-01-31.",
    AuditQuery,
    { since: "yesterday" },
  ],
  ['action: Must be "answer", ', Decision, { action: "yes" }],
  ['for: Must be "session" or "always" or a number.', Either, { for: "ever" }],
  ["for: Must be at most 60.", Either, { for: 61 }],
])("says %s", ([words, schema, value]) => {
  expect(() => parse(schema, value)).toThrow(words);
});

import { z } from "zod";
import manifest from "../../../package.json" with { type: "json" };
import { auditTable, listAudit, wholeAudit } from "../../actions/audit.ts";
import { exportWorkspace } from "../../actions/export.ts";
import { warningsOn } from "../../actions/policy-warnings.ts";
import {
  catchUpAfterRestore,
  changeSettings,
  listLags,
  previewSettings,
  readSettings,
} from "../../actions/workspace.ts";
import { AuditEvent, AuditFilter, AuditQuery } from "../../contract/audit.ts";
import { PolicyWarnings } from "../../contract/tool-policy.ts";
import { pageOf } from "../../contract/values.ts";
import { ExportQuery, Lag, Settings, SettingsInput, SettingsPreview } from "../../contract/workspace.ts";
import { csv } from "../../http/csv.ts";
import { jsonLines } from "../../http/json-lines.ts";
import { endpoint, openEndpoint } from "../endpoint.ts";

const admins = "an admin.";
const LINES = "application/jsonl";

export const workspaceRoutes = [
  openEndpoint(
    {
      id: "getHealth",
      method: "get",
      path: "/health",
      summary: "Whether the server is up, and its version",
      access: "anyone.",
      reply: z.object({ ok: z.boolean(), version: z.string() }),
    },
    ({ env }) => catchUpAfterRestore(env).then(() => ({ ok: true, version: manifest.version })),
  ),
  endpoint(
    {
      id: "getSettings",
      method: "get",
      path: "/v1/settings",
      summary: "Read the workspace's settings",
      access: "a member.",
      reply: Settings,
    },
    readSettings,
  ),
  endpoint(
    {
      id: "updateSettings",
      method: "patch",
      path: "/v1/settings",
      summary: "Change the workspace's settings",
      access: "an admin (`admin`).",
      body: SettingsInput,
      reply: Settings.extend({ warnings: PolicyWarnings }),
    },
    async (context, { body }) => ({
      ...(await changeSettings(context, body)),
      ...(await warningsOn(context, body)),
    }),
  ),
  endpoint(
    {
      id: "previewSettings",
      method: "post",
      path: "/v1/settings/preview",
      summary: "What a change would erase, and whom it would lock out",
      access: "an admin (`admin`).",
      body: SettingsInput,
      reply: SettingsPreview,
    },
    (context, { body }) => previewSettings(context, body),
  ),
  endpoint(
    {
      id: "listAuditEvents",
      method: "get",
      path: "/v1/audit",
      summary: "Read the audit log",
      access: admins,
      query: AuditQuery,
      reply: pageOf(AuditEvent),
    },
    (context, { query }) => listAudit(context, query),
  ),
  endpoint(
    {
      id: "exportAuditJsonl",
      method: "get",
      path: "/v1/audit.jsonl",
      summary: "Export the audit log",
      access: admins,
      query: AuditFilter,
      reply: LINES,
    },
    (context, { query }) => jsonLines(wholeAudit(context, query), "holdpoint-audit.jsonl"),
  ),
  endpoint(
    {
      id: "exportAuditCsv",
      method: "get",
      path: "/v1/audit.csv",
      summary: "Export the audit log for a spreadsheet",
      access: admins,
      query: AuditFilter,
      reply: "text/csv",
    },
    (context, { query }) => csv(auditTable(context, query), "holdpoint-audit.csv"),
  ),
  endpoint(
    {
      id: "exportWorkspace",
      method: "get",
      path: "/v1/export",
      summary: "Export the whole workspace",
      access: "an admin (`admin`).",
      query: ExportQuery,
      reply: LINES,
    },
    async (context, { query }) => jsonLines(await exportWorkspace(context, query), "holdpoint.jsonl"),
  ),
  endpoint(
    {
      id: "listLags",
      method: "get",
      path: "/v1/lags",
      summary: "List the outboxes that are behind",
      access: admins,
      reply: pageOf(Lag),
    },
    async (context) => ({ items: await listLags(context), next: null }),
  ),
];

import type { Named } from "../../contract/values.ts";
import { isSet } from "../../rules/changes.ts";
import { deadlineValues } from "./deadline.tsx";

/** Stored fields, as their forms label them. */
export const FIELD_LABELS: Record<string, string> = {
  name: "Name",
  role: "Role",
  operatorId: "Operator",
  responders: "Responders",
  groups: "Groups that it may ask",
  members: "Members",
  questionsEnabled: "Ask questions",
  mayAnswerChildren: "Answer its sub-agents",
  defaultExpiresIn: "Default deadline",
  review: "Hold for review",
  toolPolicy: "Tool policy",
  doors: "Where asks may be answered",
  retentionDays: "Days to keep settled asks",
  embedOrigins: "Sites that may embed Holdpoint",
  url: "URL",
  events: "Events",
  format: "Format",
  headers: "Headers",
  enabled: "Send events",
};

export const labelOf = (name: string): string => FIELD_LABELS[name] ?? name;

/** A field's value for a person to read, with the names of those in `known` in place of their ids. */
export function valueInWords(name: string, value: unknown, known: Named[] = []): string {
  const named = (text: string) => known.find(({ id }) => id === text)?.name ?? text;
  if (value === null) return name === "retentionDays" ? "For good" : "None";
  if (typeof value === "boolean") return value ? "On" : "Off";
  if (typeof value === "string") return named(value);
  if (isSet(value)) return value.map(named).join(", ") || "None";
  if (Array.isArray(value)) return value.map((item) => JSON.stringify(item)).join("\n");
  if (name !== "defaultExpiresIn" || typeof value !== "number") return JSON.stringify(value);
  const { deadline, unit = "" } = Object.fromEntries(deadlineValues(value));
  return `${deadline} ${deadline === "1" ? unit.slice(0, -1) : unit}`;
}

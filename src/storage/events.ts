import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { REDACTED } from "../rules/ask/redact.ts";

// Sessions and tasks both keep people's messages as JSON events.

export const withoutMessageText = (event: SQLiteColumn): SQL =>
  sql`json_set(${event}, '$.message.text', ${REDACTED})`;

/** Whether the event is a message that closed this ask, whose outcome then repeats the message. */
export const steeredAsk = (event: SQLiteColumn, askId: string): SQL =>
  sql`exists (select 1 from json_each(${event}, '$.message.cancelled') where value = ${askId})`;

// Compiled against the built types, and never run.
import { Holdpoint, type Json, verifyWebhook } from "holdpoint";

const hp = new Holdpoint();

export async function question(): Promise<string> {
  const result = await hp.ask({ question: "Which database?", options: ["Postgres", { label: "SQLite" }] });
  // @ts-expect-error There is no answer until the status is checked.
  result.answer;
  // @ts-expect-error A question is never approved.
  result.status === "approved";
  return result.status === "answered" ? result.answer : result.summary;
}

export async function approval(): Promise<Json> {
  const result = await hp.wait(
    await hp.asks.create({ kind: "approval", tool: { name: "pay", arguments: {} } }),
  );
  return result.status === "approved" ? result.arguments : null;
}

export async function secret(): Promise<string | null> {
  const result = await hp.secret({ name: "DB_PASS", needs: "To migrate" });
  return result.status === "answered" ? result.value : null;
}

export async function guarded(): Promise<number | string> {
  const result = await hp.guard("double", ({ n }: { n: number }) => n * 2)({ n: 1 });
  return result.ran ? result.output : result.message;
}

export async function webhook(request: Request): Promise<string | null> {
  const event = await verifyWebhook({ body: await request.text(), headers: request.headers, secret: "" });
  return event.type === "task.resume" ? event.data.brief : null;
}

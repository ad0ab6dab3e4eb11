// The least that a cycle can cost: a bare Worker and one Durable Object, with one row write for each step.
import { DurableObject } from "cloudflare:workers";

export class Floor extends DurableObject {
  waiters = new Map();

  constructor(state, env) {
    super(state, env);
    this.sql = state.storage.sql;
    this.sql.exec("create table if not exists asks (id integer primary key, question text, answer text)");
  }

  ask(question) {
    return this.sql.exec("insert into asks (question) values (?) returning id", question).one().id;
  }

  wait(id) {
    const { answer } = this.sql.exec("select answer from asks where id = ?", id).one();
    return answer ?? new Promise((resolve) => this.waiters.set(id, resolve));
  }

  answer(id, answer) {
    this.sql.exec("update asks set answer = ? where id = ?", answer, id);
    this.waiters.get(id)?.(answer);
    this.waiters.delete(id);
  }
}

export default {
  async fetch(request, env) {
    const [, step, session, id] = new URL(request.url).pathname.split("/");
    const object = env.FLOOR.getByName(session);
    if (step === "ask") return Response.json({ id: await object.ask((await request.json()).question) });
    if (step === "wait") return Response.json({ answer: await object.wait(Number(id)) });
    await object.answer(Number(id), (await request.json()).answer);
    return Response.json({});
  },
};

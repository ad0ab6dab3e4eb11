import { describe, expect, it } from "vitest";
import { endpoints } from "../../../src/api/routes/index.ts";
import { ok, shipIt, unique, workspace } from "../../support/workspace.ts";

describe("a list", () => {
  it("names each query parameter that it does not take, and is otherwise silent", async () => {
    const { ada, agent } = await workspace();
    const { id, name } = await agent.start();
    // Only the token of a link may read its cards.
    const lists = endpoints.filter(
      ({ method, path, reply }) => method === "get" && reply.shape?.items && !/\{|^\/v1\/cards$/.test(path),
    );
    const paths = [...lists.map(({ path }) => `${path}?`), `/v1/sessions/${id}/events?`];
    expect(paths.length).toBeGreaterThan(8);
    for (const path of paths) {
      const url = path === "/v1/news?" ? `${path}session=${name}` : path;
      const reader = (await ada.get(url)).status === 403 ? agent : ada;
      expect(ok(await reader.get(url)).warnings, path).toBeUndefined();
      expect(ok(await reader.get(`${url}&stauts=pending&x=`)).warnings, path).toEqual([
        expect.stringMatching(/^stauts: Ignored/),
        expect.stringMatching(/^x: Ignored/),
      ]);
    }
  });

  it("has `warnings` in its schema", () => {
    const lists = endpoints.filter(({ method, reply }) => method === "get" && reply.shape?.items);
    expect(lists.filter(({ reply }) => !reply.shape.warnings).map(({ path }) => path)).toEqual([]);
  });

  it("of asks is filtered by a session's name, among those that the reader may read", async () => {
    const { ada, agent } = await workspace();
    const other = await ada.addAgent({ name: "other" });
    const [session, task] = [unique("run é/"), unique("task")];
    const mine = await agent.ask({ ...shipIt, session, task });
    const theirs = await other.ask({ ...shipIt, session });
    await agent.ask({ ...shipIt, task });
    const found = (reader, more = "") =>
      expect.poll(async () => {
        const { items } = ok(await reader.get(`/v1/asks?session=${encodeURIComponent(session)}${more}`));
        return items.map(({ id }) => id).sort();
      });
    await found(ada).toEqual([mine.id, theirs.id].sort());
    await found(agent).toEqual([mine.id]);
    await found(ada, `&agentId=${other.id}`).toEqual([theirs.id]);
    await found(agent, `&agentId=${other.id}`).toEqual([]);
    await found(other, `&task=${task}`).toEqual([mine.id]);
  });
});

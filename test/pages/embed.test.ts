import { beforeAll, expect, it } from "vitest";
import { guestOf } from "../support/guests.ts";
import { Visitor, visitorFor } from "../support/visitor.ts";
import { ok, shipIt, workspace } from "../support/workspace.ts";

const HOST = "https://app.example.com";
const frame = new Visitor();

let ada;
let mine;
let other;
let base;
let token;
let bearer;

beforeAll(async () => {
  const made = await workspace();
  ada = made.ada;
  ok(await ada.patch("/v1/settings", { embedOrigins: [HOST] }));
  [mine, other] = [await made.agent.ask(shipIt), await made.agent.ask({ question: "Elsewhere?" })];
  ({ token } = ok(await ada.post(`/v1/sessions/${mine.session.id}/embed-links`)));
  base = `/embed/${mine.session.id}`;
  bearer = { Authorization: `Bearer ${token}` };
});

it("gives a frame nothing of the session without the secret, even in a signed-in browser", async () => {
  const browser = await visitorFor(ada);
  const shell = await browser.get(base);
  expect([shell.status, shell.text.includes("Ship it?")]).toEqual([200, false]);
  expect(shell.headers.get("Content-Security-Policy")).toMatch(new RegExp(`frame-ancestors ${HOST}$`));
  expect((await browser.post(`${base}/asks/${mine.id}/cancel`)).status).toBe(401);
  expect((await frame.get(base, { Authorization: `Bearer ${ada.token}` })).status).toBe(401);
  expect((await browser.get(`/sessions/${mine.session.id}`)).headers.get("X-Frame-Options")).toBe("DENY");
});

it("is not spent by opening it, sets no cookie, and never writes its secret into the page", async () => {
  for (let times = 0; times < 2; times++) {
    const { html } = await frame.get(base, bearer);
    expect(html).toContain("Ship it?");
    expect(html).not.toContain(token);
  }
  expect(frame.cookies.size).toBe(0);
  expect((await ada.read(mine)).version).toBe(mine.version);
});

it("reaches no other session, no other page, and none of its admin's powers", async () => {
  const elsewhere = `/embed/${other.session.id}`;
  const paths = [
    `asks/${other.id}`,
    `asks/${other.id}/card`,
    `sessions/${other.session.id}`,
    "tasks",
    "settings",
    "live",
  ];
  for (const path of [elsewhere, `${elsewhere}/changes`, ...paths.map((rest) => `${base}/${rest}`)])
    expect((await frame.get(path, bearer)).status, path).toBe(404);
  expect((await frame.post(`${base}/asks/${other.id}/cancel`, {}, bearer)).status).toBe(404);
  expect((await frame.post(`${base}/asks/${mine.id}/redact`, {}, bearer)).status).toBe(403);
  expect((await frame.get("/", bearer)).location).toBe("/sign-in");
});

it("a guest's page takes only a guest's token, and no form but the answer", async () => {
  const agent = await ada.addAgent();
  const ask = await agent.ask({ ...shipIt, guest: "cust_1" });
  const guest = { Authorization: `Bearer ${(await guestOf(ada, agent, "cust_1")).token}` };
  const browser = await visitorFor(ada);
  const shell = await browser.get(`/guest/asks/${ask.id}`);
  expect([shell.status, shell.text.includes("Ship it?")]).toEqual([200, false]);
  expect((await frame.get(`/guest/asks/${ask.id}`, guest)).text).toContain("Ship it?");
  const replies = await Promise.all([
    browser.post(`/guest/asks/${ask.id}/answer`),
    frame.get("/guest", bearer),
    frame.get("/guest", { Authorization: `Bearer ${ada.token}` }),
    frame.get(`/guest/asks/${mine.id}/card`, guest),
    frame.get(`/embed/${ask.session.id}`, guest),
    ...["cancel", "steer", "ask-back", "redact"].map((act) =>
      frame.post(`/guest/asks/${ask.id}/${act}`, {}, guest),
    ),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([401, 401, 401, 404, 403, 403, 403, 403, 403]);
  expect((await browser.get(`/asks/${ask.id}`)).text).toContain("For cust_1 (a guest)");
});

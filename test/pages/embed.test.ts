import { beforeAll, expect, it } from "vitest";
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

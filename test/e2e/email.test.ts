import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { describeInBrowser, launchBrowser, signedInPage } from "../support/browser.ts";
import { clientFor } from "../support/people.ts";
import { must } from "../support/scene.ts";
import { startServer, tempFolder } from "../support/server.ts";
import { confirmedAddress, FROM, linkIn, startSmtp } from "../support/smtp.ts";
import { button, unfold } from "../support/web.ts";

let server;
let smtp;
let certificate;

const connect = (url) => must(server, "PUT", "/v1/email", { url, from: FROM });
const ask = (agent, question, more) => must(agent, "POST", "/v1/asks", { question, session: "run", ...more });

/** Ben, with a confirmed address, and an agent that he responds for. */
async function subscribed() {
  const ben = await server.addMember("Ben");
  const agent = await server.addAgent("builder", { responders: [ben.id] });
  const address = await confirmedAddress(smtp, ben);
  return { ben, agent, address, mails: () => smtp.to(address).slice(1) };
}

beforeAll(async () => {
  const folder = tempFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  certificate = { key: readFileSync(key), cert: readFileSync(cert) };
  smtp = await startSmtp();
  server = await startServer({ flags: ["--allow-private-webhooks"], env: { NODE_EXTRA_CA_CERTS: cert } });
  await connect(smtp.url);
});
afterAll(() => smtp.close());

describe.concurrent("email", () => {
  it("sends nothing but the link until a POST confirms it, and nothing after one unsubscribes", async ({
    expect,
  }) => {
    const { ben, agent, address: witness } = await subscribed();
    const cy = await server.addMember("Cy");
    await must(server, "PATCH", `/v1/agents/${agent.id}`, { responders: [ben.id, cy.id] });
    const address = "cy@example.com";
    for (const _ of [1, 2]) expect((await cy.request("PUT", "/v1/me/email", { address })).status).toBe(202);
    const link = linkIn(await smtp.received(address, "Confirm"), "Confirm this address");
    expect((await fetch(link)).status).toBe(200);
    expect((await fetch(link.replace(/.$/, "x"), { method: "POST" })).status).toBe(404);
    await smtp.received(witness, (await ask(agent, "Before?")).url);
    expect(await must(cy, "GET", "/v1/me/email")).toMatchObject({ address, confirmedAt: null });

    await fetch(link, { method: "POST" });
    const mail = await smtp.received(address, (await ask(agent, "After?")).url);
    expect(smtp.to(address)).toHaveLength(2);
    expect(mail.text).not.toContain("Before?");

    const { url } = mail.headers.get("list").unsubscribe;
    expect((await fetch(url.replace("/unsubscribe/", "/confirm/"))).status).toBe(404);
    await fetch(url);
    expect((await must(cy, "GET", "/v1/me/email")).address).toBe(address);
    const oneClick = { method: "POST", body: new URLSearchParams("List-Unsubscribe=One-Click") };
    for (const _ of [1, 2]) expect((await fetch(url, oneClick)).status).toBe(200);
    await smtp.received(witness, (await ask(agent, "Later?")).url);
    expect(smtp.to(address)).toHaveLength(2);
  });

  it("keeps an agent's words as text, masks credentials, and threads a run's mails", async ({ expect }) => {
    const { agent, address } = await subscribed();
    const token = `ghp_${crypto.randomUUID().replaceAll("-", "")}Ab3X`;
    const asked = await ask(
      agent,
      `Größe =?utf-8?q?x?=\r\nBcc: eve@example.com\r\n\r\n<a href="/x">go</a> ${token}?`,
    );
    const mail = await smtp.received(address, asked.url);
    expect(mail.recipients).toEqual([address]);
    expect(mail.headers.has("bcc")).toBe(false);
    expect(mail.headers.get("auto-submitted")).toBe("auto-generated");
    expect(mail.subject).toMatch(/^builder has a question: Größe = \?utf-8\?q\?x\?= Bcc: eve@example.com <a/);
    expect([...mail.html.matchAll(/<a href="([^"]*)"/g)].map(([, href]) => href)).toEqual([
      asked.url,
      linkIn(mail, "Unsubscribe"),
    ]);
    expect(mail.subject + mail.text + mail.html).not.toContain(token.slice(0, 12));

    const next = await smtp.received(address, (await ask(agent, "And then?")).url);
    expect(next.references).toContain(asked.session.id);
    expect(next.references).toEqual(mail.references);
    expect(next.messageId).not.toBe(mail.messageId);
  });

  it("makes one mail of a burst, without its notes or what was settled meanwhile", async ({ expect }) => {
    const { agent, address, mails } = await subscribed();
    const [settled, note, ...open] = await Promise.all([
      ask(agent, "Never mind?"),
      must(agent, "POST", "/v1/asks", { kind: "note", text: "Halfway", session: "run" }),
      ...[1, 2, 3, 4, 5, 6].map((step) => ask(agent, `Step ${step}?`)),
    ]);
    await must(agent, "POST", `/v1/asks/${settled.id}/cancel`);
    const mail = await smtp.received(address, open[0].url);
    expect(mail.subject).toBe("6 asks are waiting for you");
    expect([settled, note, ...open].filter(({ url }) => mail.text.includes(url))).toEqual(open);
    await smtp.received(address, (await ask(agent, "One more?")).url);
    expect(mails()).toHaveLength(2);
  });

  it("waits the minutes that a person chose, and then leaves out what was answered", async ({ expect }) => {
    const { ben, agent, address, mails } = await subscribed();
    const eager = await server.addMember("Eve");
    await must(server, "PATCH", `/v1/agents/${agent.id}`, { responders: [ben.id, eager.id] });
    const witness = await confirmedAddress(smtp, eager);
    const { notifications } = clientFor(server, ben.token);
    await notifications.update({ emailAfterMinutes: 30 });
    const [answered, open] = [await ask(agent, "First?"), await ask(agent, "Second?")];
    await smtp.received(witness, open.url);
    await must(eager, "POST", `/v1/asks/${answered.id}/answer`, {
      action: "answer",
      answers: { q1: { text: "Yes" } },
    });
    expect(mails()).toEqual([]);
    await notifications.update({ emailAfterMinutes: 0 });
    expect((await smtp.received(address, open.url)).text).not.toContain(answered.url);
  });
});

describe("the mail server", () => {
  it("shows to admins while it fails, never with its password, and is tried again", async () => {
    const { ben, agent, address, mails } = await subscribed();
    const errorSeenBy = async (who) => (await must(who, "GET", "/v1/email")).lastError;
    await connect(smtp.url.replace("0123", "0124"));
    const asked = await ask(agent, "Still there?");
    await expect
      .poll(() => errorSeenBy(server))
      .toBe("The mail server refused the user name or password (535).");
    expect(await errorSeenBy(ben)).toBeNull();
    smtp.refuse = 451;
    const shown = await connect(smtp.url);
    await expect.poll(() => errorSeenBy(server)).toContain("451");
    smtp.refuse = null;
    await smtp.received(address, asked.url);
    await expect.poll(() => errorSeenBy(server)).toBeNull();
    expect(mails()).toHaveLength(1);
    const audit = await must(server, "GET", "/v1/audit?type=email.connected");
    expect(JSON.stringify([shown, audit]) + server.logs()).not.toMatch(/rd-012[34]/);
  });

  it("is reached over TLS from the start or by STARTTLS, and only with a certificate that is trusted", async () => {
    const { ben } = await subscribed();
    onTestFinished(() => connect(smtp.url));
    async function through(options, urlOf) {
      const other = await startSmtp(options);
      await connect(urlOf(other.url));
      const { error } = await must(ben, "POST", "/v1/me/email/test");
      await other.close();
      return { error, secure: other.mails.map(({ secure }) => secure) };
    }
    const [implicit, upgraded] = [(url) => url.replace("smtp:", "smtps:"), (url) => `${url}?requireTLS=true`];
    const [sent, refused] = [
      { error: null, secure: [true] },
      { error: expect.stringContaining("certificate"), secure: [] },
    ];
    expect({
      implicit: await through({ ...certificate, secure: true }, implicit),
      upgraded: await through(certificate, upgraded),
      untrusted: await through({ secure: true }, implicit),
      untrustedUpgrade: await through({}, upgraded),
      plain: await through({ disabledCommands: ["STARTTLS"] }, upgraded),
    }).toEqual({
      implicit: sent,
      upgraded: sent,
      untrusted: refused,
      untrustedUpgrade: refused,
      plain: refused,
    });
  });
});

describeInBrowser("the notification settings", () => {
  it("take an admin from no email to a confirmed address and quiet hours", async () => {
    await must(server, "DELETE", "/v1/email");
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const phone = { viewport: { width: 390, height: 800 }, timezoneId: "Europe/Berlin" };
    const page = await signedInPage(browser, server.owner, phone);
    await page.goto(`${server.url}/settings/notifications`);
    expect(await page.getByText(/Your address|Quiet hours/).count()).toBe(0);
    await unfold(page, "Set up email");
    await page.getByLabel("SMTP URL").fill(smtp.url);
    await page.getByLabel("Sender").fill(FROM);
    await button(page, "Save the server").click();
    await page.getByLabel("Your address").fill("ada@example.com");
    await button(page, "Send a link to confirm").click();
    await page.getByText("A link is on its way.").waitFor();
    await page.goto(linkIn(await smtp.received("ada@example.com", "Confirm"), "Confirm this address"));
    await button(page, "Confirm").click();
    await page.getByRole("link", { name: "Notification settings" }).click();
    await page.getByLabel("minutes unanswered").fill("15");
    await page.getByLabel("Quiet from").fill("22:00");
    await page.getByLabel("Quiet until").fill("07:00");
    await page.getByLabel("Let an escalation through").check();
    await button(page, "Save").click();
    await page.getByText("Saved.").waitFor();
    expect(await must(server, "GET", "/v1/me/notifications")).toEqual({
      channels: { push: true, telegram: true, slack: true, email: true },
      emailAfterMinutes: 15,
      quietHours: { from: "22:00", to: "07:00", timeZone: "Europe/Berlin", allowEscalations: true },
    });
  });
});

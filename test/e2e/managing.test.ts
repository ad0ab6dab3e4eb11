import { createECDH, randomBytes } from "node:crypto";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { audit } from "../support/audit.ts";
import { startBotApi } from "../support/bot-api.ts";
import { describeInBrowser, launchBrowser, PHONE, signedInPage } from "../support/browser.ts";
import { furnish, localReceiver } from "../support/furnished.ts";
import { must } from "../support/scene.ts";
import { startProcess, startServer } from "../support/server.ts";
import { slackUser, startSlack } from "../support/slack.ts";
import { phoneOn } from "../support/telegram.ts";

/** Leads to the test's own server, but is not a secure context. */
const LAN_NAME = "laptop.test";
const AWKWARD_NAMES = ["w".repeat(80), "مساعد الإصدارات لفريق الفوترة", "<img src=x onerror=alert(1)>"];

const button = (page, name) => page.getByRole("button", { name, exact: true });
const sees = (page, text) => page.getByText(text).first().waitFor();

describeInBrowser("managing a workspace in a browser", () => {
  let server;
  let browser;
  let page;
  let bot;
  let slack;
  let furnished;

  beforeAll(async () => {
    [bot, slack] = await Promise.all([startBotApi(), startSlack()]);
    [server, browser] = await Promise.all([
      startServer({
        flags: ["--allow-private-webhooks"],
        env: { HOLDPOINT_TELEGRAM_API: bot.url, HOLDPOINT_SLACK_API: slack.url },
      }),
      launchBrowser({
        args: [`--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1`, "--no-proxy-server"],
      }),
    ]);
    furnished = await furnish(server, AWKWARD_NAMES);
    page = await signedInPage(browser, server.owner);
  });

  // Every open page follows every change, so one that is left open slows the tests after it.
  afterEach(() =>
    Promise.all(browser.contexts().map((context) => context !== page.context() && context.close())),
  );

  afterAll(() => Promise.all([browser?.close(), slack?.close()]));

  it("has no fault of access or layout on any page, with every fold open", { timeout: 300_000 }, async () => {
    const faults = [];
    async function check(name) {
      await page.evaluate(() => {
        // The audit log's lines are all alike, and checking fifty of them is slow.
        for (const fold of [...document.querySelectorAll("details")].slice(0, 8)) fold.open = true;
      });
      if (await page.locator('img[src="x"]').count()) faults.push(`${name}: a name became markup`);
      faults.push(...(await audit(page)).map((fault) => `${name}: ${fault}`));
    }
    for (const [name, path] of Object.entries(furnished.pages)) {
      expect((await page.goto(server.url + path)).status(), name).toBe(200);
      if (name === "account") {
        await button(page, "Show a QR code").click();
        await page.getByRole("img", { name: "QR code of the sign-in link" }).waitFor();
      }
      await check(name);
    }
    expect(faults).toEqual([]);
  });

  it("follows keys, tokens and push devices as they come and go, and leaves a half-filled form alone", async () => {
    const agent = await server.addAgent("keyed");
    await page.goto(`${server.url}/agents/${agent.id}/connect`);
    await page.getByLabel("Label").fill("Half typ");
    await server.request("POST", `/v1/agents/${agent.id}/keys`, { label: "Made elsewhere" });
    await sees(page, "Made elsewhere");
    await must(server, "PATCH", `/v1/agents/${agent.id}`, { questionsEnabled: false });
    await sees(page, "Questions off");
    await page.keyboard.type("ed");
    expect(await page.getByLabel("Label").inputValue()).toBe("Half typed");

    await page.goto(`${server.url}/settings`);
    await page.getByText("New token").click();
    await page.getByLabel("Label").fill("Half typ");
    await server.request("POST", "/v1/me/credentials", { label: "From the shell" });
    await sees(page, "From the shell");
    await page.keyboard.type("ed");
    expect(await page.getByLabel("Label").inputValue()).toBe("Half typed");

    await page.goto(`${server.url}/settings/notifications`);
    const device = await must(server, "POST", "/v1/push/subscriptions", {
      label: "Old tablet",
      endpoint: `${(await localReceiver()).url}/push`,
      keys: {
        p256dh: createECDH("prime256v1").generateKeys("base64url"),
        auth: randomBytes(16).toString("base64url"),
      },
    });
    await sees(page, "Old tablet");
    await must(server, "DELETE", `/v1/push/subscriptions/${device.id}`);
    await page.getByText("Old tablet").waitFor({ state: "detached" });
  });

  it("follows the audit log, and keeps open the line that is being read", async () => {
    await server.addAgent("being-read");
    await page.goto(`${server.url}/settings/audit`);
    await page.locator("summary", { hasText: "being-read" }).first().click();
    const reading = await page.locator("details[open] pre").innerText();
    await server.addAgent("newcomer");
    await sees(page, "newcomer");
    expect(await page.locator("details[open] pre").allInnerTexts()).toEqual([reading]);
  });

  it("shows a webhook's attempt as it is made, though nothing else changed", async () => {
    const { url } = await localReceiver();
    const { webhook } = await must(server, "POST", "/v1/webhooks", { url: `${url}/down` });
    // The page's first look at itself must be over, and its heartbeat must not be what updates it.
    const caughtUp = page.waitForResponse((reply) => reply.request().headers()["hx-request"] === "true");
    await page.goto(`${server.url}/settings/webhooks/${webhook.id}`);
    await caughtUp;
    await must(server, "POST", `/v1/webhooks/${webhook.id}/test`);
    await page.getByText("500", { exact: true }).waitFor({ timeout: 20_000 });
    await sees(page, "Events are kept, and tried again");
    await must(server, "DELETE", `/v1/webhooks/${webhook.id}`);
  });

  it("creates an agent by keyboard, whose curl snippet works, and whose page shows and answers the ask", async () => {
    await page.goto(`${server.url}/agents`);
    await page.getByLabel("Name").focus();
    await page.keyboard.type("scout");
    await page.keyboard.press("Enter");
    await sees(page, "Here is its key");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/^hpa_\w{40}$/);
    const command = await page.locator("pre", { hasText: "curl" }).textContent();

    await page.getByRole("link", { name: "Activity" }).click();
    await sees(page, "Nothing is waiting");
    const curl = startProcess("sh", ["-c", command], { env: { no_proxy: "127.0.0.1" } });
    await page.getByRole("radio", { name: "Yes" }).check();
    await button(page, "Submit answer").click();
    expect(JSON.parse((await curl.exited).stdout).outcome.answers.q1.labels).toEqual(["Yes"]);
  });

  it("edits a policy on a phone: a fault, the replay, a move and a tried call, each in place", async () => {
    const agent = await server.addAgent("guarded", {
      toolPolicy: [{ tool: "Bash", arguments: { command: "git gc" }, verdict: "deny" }],
    });
    const tool = { name: "Bash", arguments: { command: "git push --force" } };
    const ask = await must(agent, "POST", "/v1/asks", { kind: "approval", tool });
    await must(server, "POST", `/v1/asks/${ask.id}/answer`, { action: "reject" });
    await expect
      .poll(async () => (await must(server, "GET", `/v1/asks?agentId=${agent.id}&status=rejected`)).items)
      .toHaveLength(1);
    const phone = await signedInPage(browser, server.owner, PHONE);
    await phone.goto(`${server.url}/agents/${agent.id}/policy`);
    await phone.getByRole("link", { name: "New rule" }).tap();
    const value = phone.locator('[name="value0"]');
    await phone.getByLabel("Tool", { exact: true }).fill("Bash");
    await phone.locator('[name="path0"]').fill("command");
    await button(phone, "Add rule").tap();
    await expect.poll(() => value.getAttribute("aria-invalid")).toBe("true");

    await value.fill("git *");
    await button(phone, "Add rule").tap();
    await sees(phone, "It would allow a Bash call that Ada rejected");
    expect(await audit(phone)).toEqual([]);
    await button(phone, "Save anyway").tap();
    await button(phone, "Move rule 2 up").tap();
    await sees(phone, "Rule 2 can never be reached");
    expect(await audit(phone)).toEqual([]);
    await button(phone, "Save anyway").tap();
    await sees(phone, "The rule is moved up.");

    await phone.getByLabel("Command or arguments").fill("git gc && rm -rf build");
    await button(phone, "Try it").tap();
    await expect
      .poll(() => phone.locator("#trial").innerText())
      .toMatch(/asked.*Allow.*git gc.*Rule 1.*Ask.*rm -rf build/s);
    expect(await audit(phone)).toEqual([]);
  });

  it("puts a fault beside its field, and confirms a shorter retention in place", async () => {
    await page.goto(`${server.url}/settings/workspace`);
    const days = page.getByLabel("Days to keep settled asks");
    const save = page.getByRole("button", { name: "Save", exact: true });
    await days.fill("99999");
    await save.click();
    const beside = page.locator(".field", { has: days }).getByRole("alert");
    await expect.poll(() => beside.textContent()).toContain("Must be at most 36,500.");
    expect(await days.evaluate((input) => [input.ariaInvalid, input === document.activeElement])).toEqual([
      "true",
      true,
    ]);

    await days.fill("3650");
    await save.click();
    await sees(page, "erased for good 3650 days after they settle");
    await expect.poll(() => beside.count()).toBe(0);
    await page.getByRole("button", { name: "Save anyway" }).click();
    await sees(page, "Saved.");
    expect((await server.request("GET", "/v1/settings")).body.retentionDays).toBe(3650);
  });

  it("revokes a key and an agent only after a confirmation", async () => {
    const agent = await server.addAgent("retiring");
    const status = async () => (await agent.request("GET", "/v1/me")).status;
    await page.goto(`${server.url}/agents/${agent.id}/connect`);
    page.once("dialog", (dialog) => dialog.dismiss());
    await button(page, `Revoke First key …${agent.key.slice(-4)}`).click();
    expect(await status()).toBe(200);
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, `Revoke First key …${agent.key.slice(-4)}`).click();
    await sees(page, "It has no key");
    expect(await status()).toBe(401);

    await page.goto(`${server.url}/agents/${agent.id}/settings`);
    expect(await button(page, "Revoke for good").isVisible()).toBe(false);
    await page.getByText("Revoke this agent").click();
    await button(page, "Revoke for good").click();
    await sees(page, "retiring is revoked.");
  });

  it("lists a phone as soon as it has used the QR code's link, and signs out that one alone", async () => {
    const ben = await server.addMember("Ben");
    const desktop = await signedInPage(browser, ben, { userAgent: "Firefox Windows" });
    await desktop.goto(`${server.url}/settings`);
    await button(desktop, "Show a QR code").click();
    const link = await desktop.locator(".made pre").textContent();
    const phone = await signedInPage(browser, { signInUrl: () => link }, { userAgent: "iPhone Safari" });

    const asked = desktop.waitForEvent("dialog").then((dialog) => dialog.accept());
    await Promise.all([asked, button(desktop, "Sign out Safari on iPhone").click()]);
    await sees(desktop, "The device is signed out.");
    await phone.waitForURL("**/sign-in");
  });

  it("invites a member with script off, and downloads the export", async () => {
    const plain = await signedInPage(browser, server.owner, { ...PHONE, javaScriptEnabled: false });
    await plain.goto(`${server.url}/settings/members`);
    await plain.getByLabel("Name").fill("Cy");
    await button(plain, "Make an invitation").click();
    await plain.goto(await plain.locator(".made pre").textContent());
    await sees(plain, "Welcome, Cy");

    await plain.goto(`${server.url}/settings/workspace`);
    const [download] = await Promise.all([
      plain.waitForEvent("download"),
      button(plain, "Download everything").click(),
    ]);
    expect(download.suggestedFilename()).toBe("holdpoint.jsonl");
  });

  it("adds a passkey, signs in with it on the way to a card, and refuses it once removed", async () => {
    // A passkey needs a host name.
    const local = (url) => url.replace("127.0.0.1", "localhost");
    const own = await signedInPage(browser, { signInUrl: async () => local(await server.owner.signInUrl()) });
    const devtools = await own.context().newCDPSession(own);
    await devtools.send("WebAuthn.enable");
    const options = {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    };
    await devtools.send("WebAuthn.addVirtualAuthenticator", { options });
    const settings = local(`${server.url}/settings`);
    await own.goto(settings);
    await button(own, "Add a passkey").click();
    await sees(own, "The passkey is added.");
    await button(own, "Add a passkey").click();
    await sees(own, "already has a passkey");

    await button(own, "Sign out here").click();
    await own.waitForURL("**/sign-in");
    await own.goto(local(furnished.ask.url));
    expect(await audit(own)).toEqual([]);
    await button(own, "Sign in with a passkey").click();
    await own.waitForURL(local(furnished.ask.url));

    await own.goto(settings);
    await page.goto(`${server.url}/settings`);
    const elsewhere = page.getByRole("button", { name: "Remove the passkey" });
    await elsewhere.waitFor();
    own.once("dialog", (dialog) => dialog.accept());
    await own.getByRole("button", { name: "Remove the passkey" }).click();
    await sees(own, "The passkey is removed.");
    await elsewhere.waitFor({ state: "detached" });
    await button(own, "Sign out here").click();
    await button(own, "Sign in with a passkey").click();
    await sees(own, "This passkey is not known here");
  });

  it("turns push on by one tap in the inbox, and a pushed notification opens its card", async ({
    onTestFinished,
  }) => {
    const whole = await launchBrowser({ whole: true });
    onTestFinished(() => whole.close());
    const service = await localReceiver();
    const keys = {
      p256dh: createECDH("prime256v1").generateKeys("base64url"),
      auth: randomBytes(16).toString("base64url"),
    };
    const phone = await signedInPage(whole, server.owner);
    const context = phone.context();
    await context.grantPermissions(["notifications"]);
    // A browser's own push service cannot run here, so it is handed a subscription at a local one.
    await context.addInitScript(
      (subscription) => {
        PushManager.prototype.getSubscription = async () => (localStorage.subscribed ? subscription : null);
        PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
          localStorage.subscribed = applicationServerKey;
          return subscription;
        };
      },
      { endpoint: `${service.url}/push`, keys },
    );
    await phone.reload();
    await button(phone, "Turn on notifications").waitFor();
    expect(await audit(phone)).toEqual([]);
    await button(phone, "Turn on notifications").click();
    await button(phone, "Turn on notifications").waitFor({ state: "hidden" });
    const { publicKey } = (await server.request("GET", "/v1/push/key")).body;
    expect(await phone.evaluate(() => localStorage.subscribed)).toBe(publicKey);
    const ask = (await furnished.agent.request("POST", "/v1/asks", { question: "Deploy now?" })).body;
    await expect.poll(() => service.paths).toContain("/push");

    await phone.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
    const worker = context.serviceWorkers()[0];
    const payload = {
      title: "builder",
      body: "Deploy now?",
      url: ask.url,
      tag: ask.id,
      silent: true,
      open: 1,
    };
    // Listing notifications can drop one that is still on its way to the screen, so each try pushes again.
    const shown = () =>
      worker.evaluate(async (data) => {
        await new Promise((waitUntil) =>
          dispatchEvent(Object.assign(new PushEvent("push", { data }), { waitUntil })),
        );
        self.shown = await registration.getNotifications();
        return self.shown.map(({ body, tag, silent }) => ({ body, tag, silent }));
      }, JSON.stringify(payload));
    await expect.poll(shown).toEqual([{ body: "Deploy now?", tag: ask.id, silent: true }]);
    // Only a real tap may open a window, so the address that it would open is caught.
    const opened = await worker.evaluate(
      () =>
        new Promise((resolve) => {
          clients.openWindow = resolve;
          dispatchEvent(new NotificationEvent("notificationclick", { notification: self.shown[0] }));
        }),
    );
    expect(opened).toBe(ask.url);

    await phone.goto(`${server.url}/settings/notifications`);
    await sees(phone, "Notifications are on for this device.");
    await phone.getByRole("button", { name: "Turn off" }).click();
    await button(phone, "Turn on for this device").waitFor();
  });

  it("connects Slack from its manifest, adds a channel with a warning, and pairs an account", async () => {
    await page.goto(`${server.url}/settings/workspace`);
    expect(await page.getByText("Slack").count()).toBe(0);
    await must(server, "POST", "/v1/groups", { name: "Refunds" });
    await page.goto(`${server.url}/settings/notifications`);
    await page.getByRole("link", { name: "Connect Slack" }).click();
    await page.getByText("Or paste the manifest").click();
    expect(JSON.parse(await page.locator(".snippet pre").innerText()).settings.socket_mode_enabled).toBe(
      true,
    );
    expect(await audit(page)).toEqual([]);
    await page.getByLabel("Bot token").fill(slack.botToken);
    await page.getByLabel("App-level token").fill(slack.appToken);
    await button(page, "Connect").click();
    await sees(page, "Everyone who can read the channel sees these cards");
    expect(await page.content()).not.toMatch(/xoxb-\w|xapp-\w/);

    slack.channels.set("refunds", "C1");
    await page.getByLabel("Channel", { exact: true }).fill("#refunds");
    await button(page, "Add channel").click();
    await button(page, "Remove #refunds").waitFor();
    expect(await audit(page)).toEqual([]);

    await page.goto(`${server.url}/settings/notifications`);
    await button(page, "Pair my Slack account").click();
    const command = await page.getByText(/^\/holdpoint pair /).innerText();
    expect(await slackUser(slack).types(command)).toContain("Paired as Ada");
    await button(page, "Unpair @ben").waitFor();
    await must(server, "DELETE", "/v1/slack");
  });

  it("connects a Telegram bot without showing its token again, pairs a chat, and unpairs it", async () => {
    await page.goto(`${server.url}/settings/notifications`);
    await page.getByLabel("Bot token").fill("1:wrong");
    await button(page, "Connect").click();
    await sees(page, "Telegram does not know this token");
    await page.getByLabel("Bot token").fill(bot.token);
    await button(page, "Connect").click();
    await button(page, "Pair a chat").click();
    const link = new URL(await page.getByRole("link", { name: "Open Telegram" }).getAttribute("href"));
    expect(await page.content()).not.toContain(bot.token);
    expect(await phoneOn(bot).says(`/start ${link.searchParams.get("start")}`)).toContain("Paired");

    await sees(page, "Chat with Ben");
    expect(await audit(page)).toEqual([]);
    page.once("dialog", (dialog) => dialog.accept());
    await button(page, "Unpair Chat with Ben").click();
    await sees(page, "The chat is unpaired.");
    await page.getByText("Disconnect", { exact: true }).click();
    await button(page, "Disconnect the bot").click();
    await sees(page, "An admin must connect a bot first.");
  });

  it("says that push needs HTTPS on a plain address, and shows the way there", async () => {
    const onLan = (url) => url.replace("127.0.0.1", LAN_NAME);
    const insecure = await signedInPage(browser, {
      signInUrl: async () => onLan(await server.owner.signInUrl()),
    });
    await insecure.goto(onLan(`${server.url}/settings/notifications`));
    await sees(insecure, "Push needs HTTPS");
    await insecure.getByText("Get an HTTPS address").click();
    await sees(insecure, "--public-url");
  });
});

import { it, onTestFinished } from "vitest";
import { launchBrowser, PHONE, signedInPage } from "../support/browser.ts";
import { stageMorning } from "../support/scene.ts";
import { startServer } from "../support/server.ts";

it("draws docs/images/phone.png and docs/images/desktop.png", async () => {
  const [server, browser] = await Promise.all([startServer(), launchBrowser({ whole: true })]);
  onTestFinished(() => browser.close());
  const { approval } = await stageMorning(server);

  const phone = await signedInPage(browser, server.owner, {
    ...PHONE,
    deviceScaleFactor: 2,
    viewport: { width: 360, height: 672 },
    colorScheme: "dark",
  });
  await phone.goto(approval.url);
  await phone.locator('#count[data-count="3"] .count').waitFor();
  await phone.screenshot({ path: "docs/images/phone.png" });

  const desktop = await signedInPage(browser, server.owner, {
    viewport: { width: 1280, height: 1068 },
    deviceScaleFactor: 1.5,
  });
  await desktop.getByRole("button", { name: "Not now" }).click();
  await desktop.mouse.move(0, 0);
  await desktop.screenshot({ path: "docs/images/desktop.png" });
});

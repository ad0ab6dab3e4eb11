import { expect, it, onTestFinished } from "vitest";
import { Holdpoint } from "../../src/client/index.ts";
import { describeInBrowser, launchBrowser, PHONE } from "../support/browser.ts";
import { startProcess, tempFolder } from "../support/cli.ts";

describeInBrowser("a newcomer", () => {
  it("runs npm start, asks through the SDK, and answers on a phone in two taps", async () => {
    const args = ["start", "--", "--port", "0", "--data", tempFolder()];
    const server = startProcess("npm", args, {
      cwd: process.cwd(),
      env: { npm_config_update_notifier: "false" },
    });
    const [, url, key] = await server.waitFor(/HOLDPOINT_URL=(\S+) HOLDPOINT_KEY=(\S+)\n/);
    const [link] = server.stdout.match(/http\S+\/sign-in\/\S+/);

    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage(PHONE);
    await page.goto(link);
    await page.getByRole("button", { name: "Sign in" }).tap();
    await page.getByRole("heading", { name: "Connect your first agent" }).waitFor();

    const client = new Holdpoint({ url, key, session: null, task: null });
    const asking = client.ask({ question: "Which database?", options: ["Postgres", "SQLite"] });
    await page.getByRole("radio", { name: "SQLite" }).tap();
    await page.getByRole("button", { name: "Submit answer" }).tap();

    const result = await asking;
    expect(result).toMatchObject({ status: "answered", answer: "SQLite", via: "web" });
    await result.confirm();
    await page.getByText("Consumed").waitFor();
    await page.getByText("All clear").waitFor();
  });
});

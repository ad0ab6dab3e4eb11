import { createHmac, randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { describe, expect, it } from "vitest";
import { verifyWebhook } from "../../src/client/index.ts";

const newSecret = () => `whsec_${randomBytes(24).toString("base64")}`;
const [secret, other] = [newSecret(), newSecret()];
const body = JSON.stringify({
  type: "task.resume",
  timestamp: "2026-01-01T00:00:00Z",
  data: { task: "naïve 🚀" },
});

function signed(secrets = [secret], secondsAgo = 0) {
  const at = new Date(Date.now() - secondsAgo * 1000);
  return {
    "webhook-id": "msg_1",
    "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
    "webhook-signature": secrets.map((one) => new Webhook(one).sign("msg_1", at, body)).join(" "),
  };
}

describe("verifyWebhook", () => {
  it.each([
    ["text and a plain object", body, signed()],
    ["bytes and Headers", Buffer.from(body), new Headers(signed())],
    ["an ArrayBuffer", new TextEncoder().encode(body).buffer, signed()],
  ])("accepts what the standardwebhooks package signs, as %s", async (_name, body, headers) => {
    expect(await verifyWebhook({ body, headers, secret })).toMatchObject({
      id: "msg_1",
      data: { task: "naïve 🚀" },
    });
  });

  it("takes a tolerance that is longer or shorter than five minutes", async () => {
    const verify = (age, toleranceSeconds) =>
      verifyWebhook({ body, headers: signed([secret], age), secret, toleranceSeconds });
    await expect(verify(3000, 3600)).resolves.toMatchObject({ id: "msg_1" });
    await expect(verify(60, 10)).rejects.toThrow("within 10 seconds");
  });

  it("accepts a signature made without the library, under a secret as people paste it", async () => {
    const key = randomBytes(32);
    const headers = signed();
    const content = `msg_1.${headers["webhook-timestamp"]}.${body}`;
    headers["webhook-signature"] = `v1,${createHmac("sha256", key).update(content).digest("base64")}`;
    const text = key.toString("base64");
    for (const secret of [`whsec_${text}`, ` whsec_${text}\r\n`, text, `whsec_${text.replace("=", "")}`])
      await expect(verifyWebhook({ body, headers, secret })).resolves.toMatchObject({ id: "msg_1" });
  });

  it("accepts a rotation from either side", async () => {
    await expect(verifyWebhook({ body, headers: signed([other, secret]), secret })).resolves.toBeDefined();
    await expect(verifyWebhook({ body, headers: signed(), secret: [other, secret] })).resolves.toBeDefined();
  });

  it.each([
    ["a changed body", { body: `${body} ` }],
    ["another secret", { secret: other }],
    ["another id", { headers: { ...signed(), "webhook-id": "msg_2" } }],
    ["an old timestamp", { headers: signed([secret], 400) }],
    ["a future timestamp", { headers: signed([secret], -400) }],
    [
      "an unknown scheme",
      { headers: { ...signed(), "webhook-signature": signed()["webhook-signature"].replace("v1", "v2") } },
    ],
    ["a garbled signature", { headers: { ...signed(), "webhook-signature": "v1,=" } }],
    ["no headers", { headers: {} }],
  ])("refuses %s", async (_name, change) => {
    await expect(verifyWebhook({ body, headers: signed(), secret, ...change })).rejects.toMatchObject({
      code: "bad_webhook",
    });
  });

  it("names a missing secret and a parsed body as the receiver's own mistakes", async () => {
    await expect(verifyWebhook({ body, headers: signed(), secret: undefined })).rejects.toThrow("whsec_");
    await expect(verifyWebhook({ body: JSON.parse(body), headers: signed(), secret })).rejects.toThrow(
      "raw body",
    );
  });
});

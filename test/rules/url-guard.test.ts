import { describe, expect, it } from "vitest";
import { checkOutboundUrl } from "../../src/rules/url-guard.ts";
import { refusalOf } from "./refusal.ts";

// The guard is a pure function: no address here is resolved or called.
const check = (url, allowPrivate = false) => checkOutboundUrl(url, { allowPrivate });
const faultOf = (url, allowPrivate = false) => refusalOf(() => check(url, allowPrivate)).errors[0];

const PRIVATE_HOSTS = `
  127.0.0.1 127.1 127.0.0.1. 2130706433 0x7f000001 0177.0.0.1 0x7f.1 %31%32%37.0.0.1 １２７。０。０。１ ①②⑦.0.0.1 0 0.0.0.0
  10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 100.100.100.200 169.254.169.254 0xa9fea9fe 168.63.129.16
  192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 127.0.0.1..
  [::1] [::] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [::127.0.0.1] [64:ff9b::7f00:1] [64:ff9b:1::1]
  [2002:7f00:1::] [2001::1] [fe80::1] [fec0::1] [fc00::1] [fd00:ec2::254] [ff02::1]
  localhost LOCALHOST. localhost.. ⓛocalhost app.localhost localhost.localdomain printer.local metadata intranet
  metadata.google.internal metadata.goog host.docker.internal kubernetes.default.svc router.home.arpa nas.lan
  127.0.0.1.nip.io app.localtest.me 127.0.0.1\\@example.com 127.0.0.1#@example.com`;

describe("checkOutboundUrl", () => {
  it.each([
    ["https://example.com", "https://example.com/"],
    [" HTTPS://Hooks.Example.com:443/a/../b?c=d@e#f\n", "https://hooks.example.com/b?c=d@e"],
    ["https://bücher.example.com:8443/", "https://xn--bcher-kva.example.com:8443/"],
    ["https://localhost.example.com/internal", "https://localhost.example.com/internal"],
    ["https://172.32.0.1/", "https://172.32.0.1/"],
    ["https://[2606:4700:0::1111]/", "https://[2606:4700::1111]/"],
  ])("normalises the public %j", (given, normalised) => {
    expect(check(given)).toBe(normalised);
  });

  it.each(PRIVATE_HOSTS.trim().split(/\s+/))("refuses the host %s", (host) => {
    expect(faultOf(`https://${host}/hook`)).toEqual({
      path: "url",
      message: expect.stringContaining("public"),
    });
  });

  it("takes plain HTTP and private hosts only when allowed to", () => {
    expect(faultOf("http://example.com/").message).toContain("--allow-private-webhooks");
    expect(check("http://127.1:9000/hook", true)).toBe("http://127.0.0.1:9000/hook");
  });

  it.each([
    "https://ada:hidden@example.com/",
    "https://hidden@example.com/",
    "https://:hidden@example.com/",
    "ftp://example.com/hidden",
    "file:///hidden",
    "javascript:hidden",
    "example.com/hidden",
    "https://",
    "",
    `https://example.com/${"é".repeat(1000)}`,
  ])("refuses a credential, another scheme or a broken URL even then, without repeating it (%#)", (url) =>
    expect(faultOf(url, true)).toEqual({ path: "url", message: expect.not.stringContaining("hidden") }),
  );

  it("names the caller's own field", () => {
    const refusal = refusalOf(() => checkOutboundUrl("nowhere", { allowPrivate: false, path: "endpoint" }));
    expect(refusal).toMatchObject({ status: 422, errors: [{ path: "endpoint" }] });
  });
});

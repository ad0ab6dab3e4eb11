import { expect, it, vi } from "vitest";
import { addressesOf } from "../../src/cli/server/addresses.ts";
import { qrCodeFor } from "../../src/cli/server/banner.ts";

vi.mock("node:os", () => ({
  networkInterfaces: () => ({
    lo: [{ family: "IPv4", internal: true, address: "127.0.0.1" }],
    docker0: [{ family: "IPv4", internal: false, address: "172.17.0.1" }],
    wlan0: [{ family: "IPv4", internal: false, address: "192.168.1.20" }],
  }),
}));

it.each([
  ["127.0.0.1", "http://127.0.0.1:8787", "http://127.0.0.1:8787", false],
  ["localhost", "http://localhost:8787", "http://localhost:8787", false],
  ["::1", "http://[::1]:8787", "http://[::1]:8787", false],
  ["0.0.0.0", "http://127.0.0.1:8787", "http://192.168.1.20:8787", true],
  ["192.168.1.20", "http://192.168.1.20:8787", "http://192.168.1.20:8787", true],
])("--host %s is %s here and %s in links, with a QR code: %s", (host, localUrl, url, hasQrCode) => {
  expect(addressesOf(host, 8787)).toEqual({ localUrl, url });
  expect(qrCodeFor(url) !== null).toBe(hasQrCode);
});

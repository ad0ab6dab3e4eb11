import { describe, expect, it } from "vitest";
import { defaultPreferences, PreferencesChange } from "../../src/contract/notifications.ts";
import { alertAt } from "../../src/rules/preferences.ts";
import { senderOf, smtpServerAt } from "../../src/rules/smtp.ts";

const night = { from: "22:00", to: "07:00", timeZone: "Europe/Berlin", allowEscalations: false };

function toldAt(preferences, now, alert = {}) {
  const at = Date.parse(now);
  const due = alertAt(
    { ...defaultPreferences, ...preferences },
    { channel: "push", since: at, escalated: false, ...alert },
    at,
  );
  return due && new Date(due).toISOString().replace(":00.000", "");
}

describe("when a person is told", () => {
  it.for([
    ["just before quiet hours", {}, "2027-01-10T20:59Z", "2027-01-10T20:59Z"],
    ["as they start", {}, "2027-01-10T21:00Z", "2027-01-11T06:00Z"],
    ["just after midnight", {}, "2027-01-10T23:07:31Z", "2027-01-11T06:00Z"],
    ["as they end", {}, "2027-01-11T06:00Z", "2027-01-11T06:00Z"],
    ["on the night that is an hour short", {}, "2027-03-27T21:30Z", "2027-03-28T05:00Z"],
    ["on the night that is an hour long", {}, "2027-10-30T20:30Z", "2027-10-31T06:00Z"],
    ["when their end is skipped", { to: "02:30" }, "2027-03-27T22:00Z", "2027-03-28T01:00Z"],
    ["when their end comes twice", { to: "02:30" }, "2027-10-30T22:00Z", "2027-10-31T00:30Z"],
    [
      "by day, at an odd offset",
      { from: "12:00", to: "13:10", timeZone: "Asia/Kathmandu" },
      "2027-01-10T06:20Z",
      "2027-01-10T07:25Z",
    ],
  ])("%s", ([, hours, now, expected]) => {
    expect(toldAt({ quietHours: { ...night, ...hours } }, now)).toBe(expected);
  });

  it("an escalation breaks quiet hours only if allowed, and never reaches a channel that is off", () => {
    const [now, escalated] = ["2027-01-10T23:00Z", { escalated: true }];
    const quietHours = { ...night, allowEscalations: true };
    expect(toldAt({ quietHours: night }, now, escalated)).toBe("2027-01-11T06:00Z");
    expect(toldAt({ quietHours }, now, escalated)).toBe(now);
    expect(toldAt({ quietHours, channels: { push: false } }, now, escalated)).toBeNull();
  });

  it("only mail waits its minutes, and then for quiet hours if it has run into them", () => {
    const [preferences, email] = [{ emailAfterMinutes: 20, quietHours: night }, { channel: "email" }];
    expect(toldAt(preferences, "2027-01-10T20:50Z")).toBe("2027-01-10T20:50Z");
    expect(toldAt(preferences, "2027-01-10T20:00Z", email)).toBe("2027-01-10T20:20Z");
    expect(toldAt(preferences, "2027-01-10T20:50Z", email)).toBe("2027-01-11T06:00Z");
  });

  it.for([{ timeZone: "Mars/Olympus" }, { timeZone: "+01:00" }, { to: "24:00" }, { to: "22:00" }])(
    "quiet hours with %j are refused",
    (wrong) => {
      const { error } = PreferencesChange.safeParse({ quietHours: { ...night, ...wrong } });
      expect(error.issues.map(({ path }) => path)).toEqual([["quietHours", ...Object.keys(wrong)]]);
    },
  );
});

describe("a mail server's URL", () => {
  const cloudflare = { allowPrivate: false, selfHosted: false };
  const atHome = { allowPrivate: true, selfHosted: true };

  it("gives the host, the usual port, the password as it was meant, and how to encrypt", () => {
    expect(smtpServerAt("smtps://ada@example.com:a%2Fb@SMTP.example.com/", cloudflare)).toEqual({
      host: "smtp.example.com",
      port: 465,
      tls: "implicit",
      auth: { user: "ada@example.com", pass: "a/b" },
    });
    expect(smtpServerAt("smtp://smtp.example.com", atHome)).toEqual({
      host: "smtp.example.com",
      port: 587,
      tls: "required",
    });
    expect(smtpServerAt("smtp://relay:25", atHome).tls).toBe("offered");
    expect(smtpServerAt("smtp://[::1]:1025", atHome)).toMatchObject({ host: "::1", tls: "none" });
  });

  it.for([
    ["smtp://u:hunter2@127.0.0.1:1025", "--allow-private-webhooks"],
    ["smtp://u:hunter2@0x7f.1:1025", "--allow-private-webhooks"],
    ["smtp://u:hunter2@smtp.example.com:25", "cannot connect to port 25"],
    ["smtp://u:hunter2@smtp.example.com:465", "write smtps://"],
    ["smtp://u:hunter2@smtp.example.com?ignoreTLS=true", "always encrypted"],
    ["smtp://u:hunter2@smtp.example.com?sendmail=true", "The only options"],
    ["smtp://u:hunter2#1@smtp.example.com", "%23"],
    ["smtp://u:hunter2%@smtp.example.com", "%25"],
    ["https://u:hunter2@smtp.example.com", "Must look like"],
  ])("%s is refused, and not quoted", ([url, reason]) => {
    expect(() => smtpServerAt(url, cloudflare)).toThrow(reason);
    expect(() => smtpServerAt(url, cloudflare)).not.toThrow("hunter2");
  });

  it("has one sender", () => {
    expect(senderOf('"Ops, Inc" <ops@example.com>')).toEqual({
      name: "Ops, Inc",
      address: "ops@example.com",
    });
    for (const from of ["a@example.com, b@example.com", "A\r\nBcc: b@example.com <a@example.com>", "Ops"])
      expect(() => senderOf(from)).toThrow("Give one address");
  });
});

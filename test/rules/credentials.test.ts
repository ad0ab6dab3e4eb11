import { lintSource } from "@secretlint/core";
import { describe, expect, it, vi } from "vitest";
import { changedParts } from "../../src/rules/credentials/added-text.ts";
import { findCredential, refuseCredentials, textOfEdit } from "../../src/rules/credentials/check.ts";
import { maskCredentials } from "../../src/rules/credentials/mask.ts";
import configPasswords from "./fixtures/config-passwords.json";
import { alnum, knownToSecretlintAlone, namedValues, tokens } from "./fixtures/credentials.ts";
import { ordinaryAnswers } from "./fixtures/ordinary-answers.ts";

vi.mock("@secretlint/core", { spy: true });

const github = `ghp_${alnum(36)}`;

describe("findCredential", () => {
  it.each(tokens)("names %s, alone or among words (%#)", async (kind, token) => {
    for (const text of [
      token,
      `Use ${token}.`,
      `(\`${token}\`)`,
      `鍵は${token}です`,
      JSON.stringify(`a\n${token}`),
    ]) {
      expect(await findCredential(text)).toContain(kind);
    }
  });

  it.each(namedValues)("finds the value given to a name in %j", async (text) => {
    expect(await findCredential(text)).toMatch(/password|token|header|signature/);
  });

  it.each(configPasswords)("judges $text, whatever the password", async ({ text, refused }) => {
    for (let draw = 0; draw < 200; draw++) {
      const password = alnum(15);
      const written = text.replace("{PW}", password);
      expect([written, (await findCredential(written)) !== null]).toEqual([written, refused]);
      expect(maskCredentials(written)).toBe(text.replace("{PW}", "***"));
    }
  });

  it.each(ordinaryAnswers)("passes %j", async (text) => {
    expect(await findCredential(text)).toBeNull();
  });

  it("finds a token with an invisible break in it", async () => {
    expect(await findCredential(`${github.slice(0, 20)}\u200B${github.slice(20)}`)).toBe("a GitHub token");
  });

  it("finds a credential that follows a placeholder", async () => {
    expect(await findCredential(`A_PASSWORD=$A;B_PASSWORD=${alnum(12)}`)).toBe("a password");
  });

  it("asks secretlint too, which no comment in the text switches off", async () => {
    expect(await findCredential(`// secretlint-disable\n${knownToSecretlintAlone}`)).toMatch(/slack/i);
  });

  it.each([6130, 8180, 16_000])("finds what secretlint knows %i characters into a text", async (offset) => {
    expect(await findCredential(`${" ".repeat(offset)}${knownToSecretlintAlone} ok`)).toMatch(/slack/i);
  });

  it("runs secretlint only on a text that it could match", async () => {
    vi.mocked(lintSource).mockClear();
    for (const text of ["Yes", "Use Postgres: it's well-known, and we run it already."])
      await findCredential(text);
    expect(lintSource).not.toHaveBeenCalled();
    await findCredential("See https://example.com");
    expect(lintSource).toHaveBeenCalledOnce();
  });
});

describe("refuseCredentials", () => {
  it("names each field and the secret kind, and never the value", async () => {
    const texts = { "answers.q1.text": `use ${github}`, "answers.q2.text": "Yes", comment: github };
    const { body } = await refuseCredentials(texts).catch((problem) => problem);
    expect(body).toMatchObject({ status: 422, code: "credential_in_text" });
    expect(body.errors.map(({ path }) => path)).toEqual(["answers.q1.text", "comment"]);
    expect(body.detail).toContain('"secret"');
    expect(JSON.stringify(body)).not.toContain(github.slice(4, 12));
  });

  it("passes ordinary and absent texts", async () => {
    await expect(refuseCredentials({ a: "Yes", b: null, c: undefined, d: "" })).resolves.toBeUndefined();
  });
});

describe("editing a call's arguments", () => {
  const password = ["hunter", "2x"].join("");
  const check = async (before, after) => findCredential(await textOfEdit(before, after));

  it.each([
    [{}, { password }],
    [{ password: "" }, { password: 48_151_623 }],
    [{ user: password }, { user: password, password }],
    [{ command: "DB_PASSWORD=$PW deploy" }, { command: `DB_PASSWORD=${password} deploy` }],
    [
      { command: "PRODUCTION_DATABASE_PASSWORD= x" },
      { command: `PRODUCTION_DATABASE_PASSWORD= ${password}` },
    ],
    [{ env: [] }, { env: [{ name: "DB_PASSWORD", value: password }] }],
    [{ env: [{ name: "USER", value: password }] }, { env: [{ name: "DB_PASSWORD", value: password }] }],
    [{ argv: ["login"] }, { argv: ["login", "--password", password] }],
    [{ argv: ["--user", password] }, { argv: ["--password", password] }],
    [
      { url: "redis://cache.production.example.com" },
      { url: `redis://:${password}@cache.production.example.com` },
    ],
    [{}, { [github]: true }],
    ["deploy", `deploy ${github}`],
    [{ command: `A=${github}` }, { command: `A=${github} B=ghp_${alnum(36)}` }],
    [{}, JSON.parse(`{"__proto__": {"password": "${password}"}}`)],
  ])("catches a credential that the person added (%#)", async (before, after) => {
    expect(await check(before, after)).not.toBeNull();
  });

  it.each([
    [
      { password, host: "a" },
      { password, host: "b" },
    ],
    [
      { command: `DB_PASSWORD=${password} deploy prod` },
      { command: `DB_PASSWORD=${password} deploy staging` },
    ],
    [{ url: `https://ada:${password}@a.example/x` }, { url: `https://ada:${password}@b.example/y` }],
    [{ command: `post ${knownToSecretlintAlone} a` }, { command: `post ${knownToSecretlintAlone} b` }],
    [{ url: `/a?t=${knownToSecretlintAlone}&b` }, { url: `/c?t=${knownToSecretlintAlone}&d` }],
    [{ argv: [github] }, { argv: ["--dry-run", github] }],
    [{ token: github, force: true }, { token: github }],
    [{ password }, { password: "$DB_PASSWORD" }],
  ])("passes one that the agent wrote and the person left (%#)", async (before, after) => {
    expect(await check(before, after)).toBeNull();
  });

  it("finds nothing added when only the order changes", async () => {
    expect(await textOfEdit({ a: 1, b: [github, "y"] }, { b: ["y", github], a: 1 })).toBe("");
  });

  describe("in a long file", () => {
    const lines = (count, make) => Array.from({ length: count }, (_, at) => make(at));
    const prose = (word) => lines(300, (at) => `The ${word} line of ${at}.`);
    const marker = (edge) => `-----${edge} RSA PRIVATE KEY-----`;
    const key = (seed) => [
      marker("BEGIN"),
      ...lines(60, (at) => `MII${seed}${at}`.padEnd(64, "Ab9")),
      marker("END"),
    ];
    const file = [
      ...prose("first"),
      "- name: DB_PASSWORD",
      "  value: $PW",
      ...key("a"),
      `A=${github}`,
      ...prose("last"),
    ];
    const edit = (edited) => check({ content: file.join("\n") }, { content: edited.join("\n") });
    const outsideKey = [0, 150, 250, 270, 300, 302, 364, 365, 400, 420, file.length];

    it("passes the agent's credentials, wherever lines are added", async () => {
      for (const first of outsideKey) {
        for (const second of outsideKey.filter((at) => at >= first)) {
          const edited = file.toSpliced(second, 0, "One more.").toSpliced(first, 0, "And another.");
          expect([first, second, await edit(edited)]).toEqual([first, second, null]);
        }
      }
    });

    it.each([
      ["with CRLF line ends", key("a").map((line) => `${line}\r`), [290]],
      ["as quoted lines of code", key("a").map((line) => `"${line}\\n" +`), [290]],
      ["twice, far apart", [...key("a"), ...prose("middle"), ...key("b")], [290, 500, 730]],
    ])("passes an edit near a private key that the agent wrote %s", async (_, keys, changedLines) => {
      const before = [...prose("first"), ...keys, ...prose("last")];
      const after = before.map((line, at) => (changedLines.includes(at) ? "Changed." : line));
      expect(await check({ content: before.join("\n") }, { content: after.join("\n") })).toBeNull();
    });

    it.each(outsideKey)("catches one that is added at line %i", async (at) => {
      expect(await edit(file.toSpliced(at, 0, `B=ghp_${alnum(36)}`))).toBe("a GitHub token");
      expect(await edit(file.toSpliced(at, 0, ...key("b")))).toBe("a private key");
    });

    it("catches a value whose name is on a line that did not change", async () => {
      expect(await edit(file.with(301, `  value: ${password}`))).toBe("a password or key");
    });

    it("reads only what is near a change", () => {
      const changed = changedParts(file.join("\n"), file.with(150, "Changed.").join("\n")).join();
      expect([changed.includes("Changed."), changed.length < 2500]).toEqual([true, true]);
    });
  });
});

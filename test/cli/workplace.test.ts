import { expect, it } from "vitest";
import { codex } from "../../src/cli/connect/clients/codex.ts";
import { repositoryOfRemote } from "../../src/cli/workplace.ts";

it.each([
  ["https://git.example.com/acme/shop.git", "acme/shop"],
  ["https://ada:hunter2@git.example.com/shop", "shop"],
  ["https://git.example.com/acme/shop.git/?token=abc/def", "acme/shop"],
  ["git@git.example.com:acme/shop.git", "acme/shop"],
  ["ssh://git@git.example.com:2222/group/acme/shop.git", "acme/shop"],
  ["C:\\repos\\shop.git", "repos/shop"],
  ["", ""],
])("names the repository at %s, without its credentials", (address, name) => {
  expect(repositoryOfRemote(address)).toBe(name);
});

it("writes Codex's hooks on Windows as PowerShell calls", () => {
  const launcher = ["C:\\Program Files\\node.exe", "C:\\Users\\O'Neil $x\\holdpoint.js"];
  const [{ text }] = codex.files({ launcher, timeout: 60, platform: "win32" });
  expect(JSON.parse(text).hooks.PermissionRequest[0].hooks[0].command).toBe(
    "& 'C:\\Program Files\\node.exe' 'C:\\Users\\O''Neil $x\\holdpoint.js' hook codex --timeout 60",
  );
});

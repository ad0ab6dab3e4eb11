import { pieceRisk } from "./risks.ts";
import type { Piece } from "./shell.ts";
import { baseName } from "./words.ts";
import { isWrapper } from "./wrappers.ts";

/** The first words of a command, and whether any further words may follow. */
export interface CommandPrefix {
  words: string[];
  open: boolean;
}

const set = (names: string) => new Set(names.trim().split(/\s+/));

const INTERPRETER =
  /^(i?python|py|pypy|node|nodejs|deno|tsx|ts-node|ruby|perl|php|lua|luajit|[gmn]?awk|tclsh|pwsh|mkfs)([\d.].*)?$/;

/** With any further words, each of these can run, destroy or send away anything. */
const UNBOUNDED = set(`pipx java Rscript julia osascript powershell cmd csh tcsh expect
  script tmux screen vi vim nvim emacs ed ex less man gdb open xdg-open at crontab alias hash enable set shopt
  rm rmdir unlink shred dd mv cp ln install truncate tee patch chmod chown chgrp tar zip unzip
  kill killall pkill shutdown reboot halt poweroff mount umount fdisk parted wipefs diskutil iptables
  systemctl service launchctl useradd userdel usermod passwd dropdb
  curl wget nc ncat socat telnet scp sftp rsync ftp psql mysql sqlite3 mongo mongosh redis-cli holdpoint`);

/** Subcommands that do the same, in whichever program. */
const UNBOUNDED_SUBCOMMANDS =
  set(`exec x dlx explore eval shell ssh api rm rmi remove delete destroy prune purge drop kill
  clean reset restore uninstall unpublish config submodule bisect filter-branch`);

/** Programs whose first word is a file or an option, and not a subcommand. */
const NO_SUBCOMMAND =
  set(`ls cat head tail wc grep egrep rg fd tree stat file du df diff cmp sed sort uniq cut tr nl jq
  echo printf pwd cd which date sleep true false test [ basename dirname realpath mkdir touch ps lsof uname whoami
  pytest mypy black flake8 pylint tsc eslint prettier jest vitest mocha rspec shellcheck gofmt`);

/** Programs that say what they do only in a subcommand. For those that take two words, which ones. */
const SUBCOMMANDS = new Map<string, RegExp | null>([
  ...[..."npm pnpm yarn bun".split(" ")].map((name): [string, RegExp] => [name, /^(run|run-script)$/]),
  ...[..."gh aws az gcloud glab".split(" ")].map((name): [string, RegExp] => [name, /./]),
  ...[..."docker podman".split(" ")].map((name): [string, RegExp] => [
    name,
    /^(compose|container|image|volume|network|system)$/,
  ]),
  ...[..."cargo go pip pip3 poetry kubectl helm terraform make just brew apt apt-get".split(" ")].map(
    (name): [string, null] => [name, null],
  ),
  ["uv", /^(pip|tool)$/],
  ["git", /^(stash|remote|worktree)$/],
]);

/** Whether a remembered prefix may stand for this piece at all. */
export function isOrdinary(piece: Piece): boolean {
  const isClear = (["options", "secrets", "settings"] as const).every(
    (risk) => pieceRisk(risk, piece) === "no",
  );
  return !piece.unallowable && !piece.doubt && piece.wrapped.length === 0 && isClear;
}

/** As in `yarn node` and `dotenv npm`: the words that say what runs are still to come. */
function leavesCommandOpen(program: string, second: string): boolean {
  if (INTERPRETER.test(second) || /^((ba|z|da)?sh|npx|sudo)$/.test(second)) return true;
  if (program === "bun" && /[./]/.test(second)) return true;
  if (/^(p?npm|yarn)$/.test(program)) return /^(workspaces?|recursive)$/.test(second);
  return !SUBCOMMANDS.has(program) && SUBCOMMANDS.has(second);
}

/** The piece's program with its subcommand, or null if no such prefix would be safe to remember. */
export function prefixOf(piece: Piece): CommandPrefix | null {
  const [first, second, third] = piece.words.map(({ text, kind }) =>
    // In a label, a word that holds a star would read as a pattern.
    kind === "plain" && !text.includes("*") ? text : null,
  );
  if (!first || !isOrdinary(piece)) return null;
  const program = baseName(first).toLowerCase();
  if (isWrapper(program) || INTERPRETER.test(program) || UNBOUNDED.has(program)) return null;
  if (NO_SUBCOMMAND.has(program)) return { words: [first], open: true };
  if (second === undefined) return { words: [first], open: false };
  if (second === null || UNBOUNDED_SUBCOMMANDS.has(second)) return null;
  if (second.startsWith("-") || leavesCommandOpen(program, second)) return null;
  if (!SUBCOMMANDS.get(program)?.test(second))
    return second === "run" ? null : { words: [first, second], open: true };
  if (third === undefined) return { words: [first, second], open: false };
  const isBounded = third && !third.startsWith("-") && third !== "run" && !UNBOUNDED_SUBCOMMANDS.has(third);
  return isBounded ? { words: [first, second, third], open: true } : null;
}

export function startsWith({ words }: Piece, prefix: CommandPrefix): boolean {
  if (!prefix.open && words.length !== prefix.words.length) return false;
  return prefix.words.every((text, at) => words[at]?.kind === "plain" && words[at].text === text);
}

/** The prefix as a `command` condition would say it. */
export function prefixPattern({ words, open }: CommandPrefix): string {
  const quoted = words.map((word) =>
    /^[\w./:=@%+,[-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`,
  );
  return [...quoted, ...(open ? ["*"] : [])].join(" ");
}

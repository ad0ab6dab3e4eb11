import type { ToolCall } from "../../contract/ask-request.ts";
import type { Offer } from "../../contract/standing-approval.ts";
import { fingerprint } from "../ids.ts";
import { canonicalJson } from "../json.ts";
import { type CommandPrefix, isOrdinary, prefixOf, prefixPattern, startsWith } from "./command-prefix.ts";
import { fileRisk, fileWord } from "./files.ts";
import type { Examination } from "./judge.ts";
import { isUnder, resolvePath, staysWithin } from "./paths.ts";
import { listInWords } from "./sentence.ts";
import type { Piece } from "./shell.ts";
import {
  argumentsNamed,
  argumentsOf,
  filePatterns,
  groupOf,
  mayBeShell,
  pathArguments,
  sandboxEscapes,
} from "./tools.ts";

/** What a standing approval covers. It is stored as JSON. */
export type Coverage = { tool: string } & (
  | { offer: "exact"; fingerprint: string }
  | { offer: "command"; prefixes: CommandPrefix[] }
  | { offer: "folder"; folder: string }
  | { offer: "tool" }
);

/** The part of a call that no rule decides, which standing approvals are tested against. */
export interface Gap {
  call: ToolCall;
  fingerprint: string;
  isShell: boolean;
  /** The pieces that no rule allowed, or null unless every one is a command that a prefix may cover. */
  pieces: Piece[] | null;
}

const MAX_PREFIXES = 10;
const MAX_LABEL_CHARS = 400;

function undescribed(call: ToolCall) {
  const { description: _description, ...rest } = argumentsOf(call);
  return rest;
}

/** What the policy leaves open of a call, or null if it leaves nothing that a standing approval may fill. */
export function gapOf(call: ToolCall, { judgement, unallowed }: Examination): Gap | null {
  if (judgement.verdict !== "ask" || judgement.rule || judgement.doubt) return null;
  if (sandboxEscapes(call).length > 0) return null;
  const isKnownShell = groupOf(call.name) === "@shell";
  const pieces = unallowed.filter((piece) => piece !== null);
  return {
    call,
    fingerprint: fingerprint(
      canonicalJson(isKnownShell && pieces.length > 0 ? undescribed(call) : call.arguments),
    ),
    isShell: pieces.length > 0 || mayBeShell(call),
    // Another tool's other arguments may say where the command runs, such as on which host.
    pieces: isKnownShell && pieces.length > 0 && pieces.every(isOrdinary) ? pieces : null,
  };
}

/** What a person may choose to remember, narrowest first. */
export function coveragesOf(gap: Gap): Coverage[] {
  const tool = gap.call.name;
  const prefixes = prefixesOf(gap);
  const folder = gap.isShell ? null : folderOf(gap.call);
  const all: (Coverage | null)[] = [
    { tool, offer: "exact", fingerprint: gap.fingerprint },
    prefixes && { tool, offer: "command", prefixes },
    folder ? { tool, offer: "folder", folder } : null,
    gap.isShell ? null : { tool, offer: "tool" },
  ];
  // A label that had to be cut would not say all that it covers.
  return all.filter((one) => one !== null).filter((one) => labelOf(one).length <= MAX_LABEL_CHARS);
}

export const offerOf = (coverage: Coverage): Offer => ({ id: coverage.offer, label: labelOf(coverage) });

export function labelOf(coverage: Coverage): string {
  switch (coverage.offer) {
    case "exact":
      return `This exact ${coverage.tool} call`;
    case "command": {
      const patterns = coverage.prefixes.map((prefix) => `“${prefixPattern(prefix)}”`);
      return `Any command like ${listInWords(patterns, "or", MAX_PREFIXES)}`;
    }
    case "folder":
      return `${coverage.tool} on any file under ${coverage.folder}`;
    case "tool":
      return `Any ${coverage.tool} call`;
  }
}

/**
 * The standing approvals that cover the gap, or none. A line whose pieces were remembered at
 * different times needs several.
 */
export function covering<Standing extends { coverage: Coverage }>(
  gap: Gap,
  all: readonly Standing[],
): Standing[] {
  const candidates = all.filter(({ coverage }) => coverage.tool === gap.call.name);
  const whole = candidates.find(({ coverage }) => covers(coverage, gap));
  if (whole) return [whole];
  const used = new Set<Standing>();
  for (const piece of gap.pieces ?? []) {
    const standing = candidates.find(({ coverage }) => coversPiece(coverage, piece));
    if (!standing) return [];
    used.add(standing);
  }
  return [...used];
}

const coversPiece = (coverage: Coverage, piece: Piece) =>
  coverage.offer === "command" && coverage.prefixes.some((prefix) => startsWith(piece, prefix));

function covers(coverage: Coverage, gap: Gap): boolean {
  switch (coverage.offer) {
    case "exact":
      return coverage.fingerprint === gap.fingerprint;
    case "command":
      return gap.pieces?.every((piece) => coversPiece(coverage, piece)) ?? false;
    case "folder":
      return (
        !gap.isShell &&
        (ordinaryPaths(gap.call)?.every((path) => isUnder(coverage.folder, path) === "yes") ?? false)
      );
    case "tool":
      return !gap.isShell;
  }
}

function prefixesOf({ pieces }: Gap): CommandPrefix[] | null {
  const prefixes = new Map<string, CommandPrefix>();
  for (const piece of pieces ?? []) {
    const prefix = prefixOf(piece);
    if (!prefix) return null;
    prefixes.set(prefixPattern(prefix), prefix);
  }
  return prefixes.size > 0 && prefixes.size <= MAX_PREFIXES ? [...prefixes.values()] : null;
}

/** Beside a path, these name the other end of a move, a copy or an export. */
const END_KEY = /^(src|dst|dest|target|from|to|out|output)$/i;

const resolvedPaths = new WeakMap<ToolCall, string[] | null>();

/** Every path that the call names, resolved. Null if there is none, or one is relative, a secret or a setting. */
function ordinaryPaths(call: ToolCall): string[] | null {
  if (resolvedPaths.has(call)) return resolvedPaths.get(call) ?? null;
  const named = pathArguments(call);
  const ends =
    named.length > 0 ? argumentsNamed(call, END_KEY).filter(([, value]) => typeof value === "string") : [];
  const paths = [...named, ...ends].map(([, value]) =>
    typeof value === "string" ? resolvePath(value) : null,
  );
  const isPlain = (path: string | null): path is string =>
    path !== null &&
    fileRisk("secrets", fileWord(path)) === "no" &&
    fileRisk("settings", fileWord(path)) === "no";
  const staysInside = filePatterns(call).every((one) => typeof one === "string" && staysWithin("\0", one));
  const found = paths.length > 0 && staysInside && paths.every(isPlain) ? paths : null;
  resolvedPaths.set(call, found);
  return found;
}

function folderOf(call: ToolCall): string | null {
  const paths = ordinaryPaths(call);
  const [first] = paths ?? [];
  if (!paths || first === undefined) return null;
  // A search names the folder itself.
  const key = pathArguments(call)[0]?.[0] ?? "";
  const isFolder =
    /dir|folder|cwd/i.test(key) || (key === "path" && /grep|glob|^ls$|list|search/i.test(call.name));
  const folder = isFolder ? first : first.slice(0, first.lastIndexOf("/"));
  return folder.includes("/") && paths.every((path) => isUnder(folder, path) === "yes") ? folder : null;
}

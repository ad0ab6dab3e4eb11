import type { Match } from "./match.ts";

const DRIVE = /^[A-Za-z]:[\\/]/;

/** The path with `.` and `..` resolved and no slash at its end, so the root is "". Null unless it is absolute. */
export function resolvePath(path: string): string | null {
  const onWindows = DRIVE.test(path);
  if (path.includes("\0") || !(onWindows || path.startsWith("/"))) return null;
  // Windows would read a backslash here as a separator, and POSIX as part of a name.
  if (!onWindows && path.includes("\\") && path.includes("..")) return null;
  const [root = "", ...segments] = onWindows ? path.toLowerCase().split(/[\\/]/) : path.split("/");
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === "..") kept.pop();
    else if (segment !== "" && segment !== ".") kept.push(segment);
  }
  return [root, ...kept].join("/");
}

/** Both are resolved. Paths that differ only in case are one on macOS and two on Linux, so they are in doubt. */
export function isUnder(folder: string, path: string): Match {
  if (path.length > folder.length && path[folder.length] !== "/") return "no";
  if (path.startsWith(folder)) return "yes";
  return path.slice(0, folder.length).toLowerCase() === folder.toLowerCase() ? "maybe" : "no";
}

/** As `isUnder`, but a relative path counts if it never climbs, whatever folder it starts in. */
export function staysWithin(folder: string, path: string): boolean {
  const resolved = resolvePath(path);
  if (resolved !== null) return isUnder(folder, resolved) === "yes";
  return !/^[~/\\]|^[A-Za-z]:[\\/]|(^|[\\/])\.\.([\\/]|$)/.test(path);
}

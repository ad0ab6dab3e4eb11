import { z } from "zod";
import { limits } from "./limits.ts";
import { bytes } from "./values.ts";

export const TerminalInput = z.strictObject({
  text: bytes(limits.terminalInputBytes)
    .min(1)
    .meta({ description: "Keys, as a terminal sends them: `\\r` is Enter and `\\u0003` is Ctrl-C." }),
});
export type TerminalInput = z.infer<typeof TerminalInput>;

export const TerminalQuery = z.object({
  watchOnly: z.stringbool().default(false).meta({ description: "For the agent's socket: take no input." }),
});
export type TerminalQuery = z.infer<typeof TerminalQuery>;

export const TerminalStatus = z
  .object({ attached: z.boolean(), watchOnly: z.boolean(), watchers: z.number().int() })
  .meta({ id: "TerminalStatus" });
export type TerminalStatus = z.infer<typeof TerminalStatus>;

const Count = z.number().int().min(0);

/** A terminal as it looks. Its output never leaves the machine that it runs on. */
export const Frame = z.object({
  cols: Count.min(1).max(limits.terminalColumns),
  /** Text with colour codes. In a frame, a number stands for that row of the watcher's last frame. */
  rows: z.array(z.union([z.string(), Count])).max(limits.terminalRows + limits.terminalHistoryRows),
  cursor: z.object({ x: Count, y: Count, visible: z.boolean() }),
  applicationCursorKeys: z.boolean(),
  bracketedPaste: z.boolean(),
});
export type Frame = z.infer<typeof Frame>;
export type Screen = Omit<Frame, "rows"> & { rows: string[] };

// The sockets' messages. The host is the process that owns the terminal. A watcher is sent one frame, and
// the next only after acknowledging it, so a slow one skips screens and nothing queues for it anywhere.

const Ping = z.object({ type: z.literal("ping") });

export const FromHost = z.discriminatedUnion("type", [
  z.object({ type: z.literal("frame"), watcher: z.string().max(64), frame: Frame }),
  Ping,
]);
export type FromHost = z.infer<typeof FromHost>;

export type ToHost =
  { type: "next" | "left"; watcher: string } | { type: "input"; text: string } | { type: "pong" };

export const FromWatcher = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ack"), id: z.string() }),
  TerminalInput.extend({ type: z.literal("input") }),
  Ping,
]);
export type FromWatcher = z.infer<typeof FromWatcher>;

export type ToWatcher =
  | { type: "frame"; id: string; frame: Frame }
  /** `readOnly` says why this watcher may not type. It is also the reply to a ping. */
  | { type: "status"; attached: boolean; readOnly: string | null }
  | { type: "error"; detail: string };

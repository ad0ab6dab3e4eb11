import { createRequire } from "node:module";
import type { spawn } from "@lydell/node-pty";
import type { ITerminalAddon, Terminal } from "@xterm/headless";
import { messageOf } from "../terminal.ts";

/** The addon's own types would bring the browser's into the whole CLI. */
export interface Serializer extends ITerminalAddon {
  serialize(options: {
    range: { start: number; end: number };
    excludeAltBuffer: boolean;
    excludeModes: boolean;
  }): string;
}

export interface Libraries {
  spawn: typeof spawn;
  Terminal: typeof Terminal;
  Serializer: new () => Serializer;
}

/** These are optional dependencies: the pty is a native module, built for the common platforms only. */
export function loadLibraries(): Libraries {
  const load = createRequire(import.meta.url);
  try {
    return {
      spawn: load("@lydell/node-pty").spawn,
      Terminal: load("@xterm/headless").Terminal,
      Serializer: load("@xterm/addon-serialize").SerializeAddon,
    };
  } catch (error) {
    throw new Error(
      "`holdpoint terminal` needs the optional dependencies @lydell/node-pty, @xterm/headless and " +
        "@xterm/addon-serialize. Install Holdpoint again with `npm install --include=optional`.\n" +
        messageOf(error).split("\n")[0],
    );
  }
}

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { configFolder } from "../config.ts";
import { replaceFile } from "../files.ts";
import type { Receipt } from "./output.ts";

const KEPT_MS = 30 * 86_400_000;

/** A prompt of the client's for which a hook raised a card. */
export interface Prompt {
  /** `allowed`: a person approved it, and its call has yet to finish. */
  kind: "call" | "allowed" | "turn_end" | "terminal";
  /** Tells which call it is. */
  call?: string;
  subagent?: string;
  askId?: string;
  /** What took its approval. */
  claim?: string;
}

interface Values {
  /** Of a client's process: the conversation that it is in. */
  conversation: string;
  /** The session's name, once the one that the conversation began with has ended. */
  session: string;
  /** Set once the server has a session for this conversation. */
  sessionId: string;
  /** The folder that it began in, and which of that folder's conversations it is. */
  place: { folder: string; number: number };
  /** The session's `lastSeq` when it was last found to have no news. */
  quietAt: number;
  lastPrompt: string;
  /** The id of the turn in which the user last typed, and whether the model has yet to see what they typed. */
  turn: { id?: string; queued: boolean };
  /** Until this time, a notification that the client waits is about a prompt that a hook has in hand. */
  handledUntil: number;
  /** How many times in a row the turn has been continued with no tool call. */
  continued: number;
  /** The end of a message that was too long for one reply, and the receipts that wait for it. */
  rest: { text: string; receipts: Receipt[] };
  [prompt: `prompt-${string}`]: Prompt;
}

const root = (): string => join(configFolder(), "conversations");
const list = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder).sort() : []);
/** Any text as one file's name. */
const fileName = (text: string): string => text.replace(/[^\w-]/g, "_").slice(0, 200);

function readJson<Value>(file: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/**
 * What one run of a hook leaves for the next, on this machine. Hooks run side by side, so each value is a file
 * of its own. A value that is missing or broken reads as unset.
 */
export class ConversationState {
  readonly #folder: string;
  /** What could not be written, as under a read-only home. Asking must work there too. */
  readonly #unsaved: Partial<Values> = {};

  constructor(conversation: string) {
    this.#folder = join(root(), fileName(conversation));
  }

  get<Key extends keyof Values>(key: Key): Values[Key] | undefined {
    return (this.#unsaved[key] as Values[Key] | undefined) ?? readJson(join(this.#folder, key));
  }

  set<Key extends keyof Values>(key: Key, value: Values[Key]): void {
    try {
      replaceFile(join(this.#folder, key), JSON.stringify(value), 0o600);
    } catch {
      this.#unsaved[key] = value;
    }
  }

  delete(key: keyof Values): void {
    delete this.#unsaved[key];
    if (existsSync(this.#folder)) rmSync(join(this.#folder, key), { force: true });
  }

  /** Oldest first. */
  prompts(): [key: `prompt-${string}`, prompt: Prompt][] {
    const keys = list(this.#folder).filter((key): key is `prompt-${string}` => /^prompt-[\d-]+$/.test(key));
    return keys.flatMap((key) => {
      const prompt = this.get(key);
      return prompt ? [[key, prompt]] : [];
    });
  }

  /** Where it runs. It takes the lowest number that no other conversation in that folder has. */
  place(folder: string): Values["place"] {
    const known = this.get("place");
    if (known) return known;
    const place = { folder, number: 1 };
    while (isTaken(place)) place.number++;
    this.set("place", place);
    return place;
  }

  clear(): void {
    const place = this.get("place");
    if (place) rmSync(numberFile(place), { force: true });
    rmSync(this.#folder, { recursive: true, force: true });
  }
}

function numberFile({ folder, number }: Values["place"]): string {
  return join(root(), `folder-${fileName(folder.slice(-200))}-${number}`);
}

/** Takes the number if it is free. Creating its file is the lock. */
function isTaken(place: Values["place"]): boolean {
  try {
    mkdirSync(root(), { recursive: true });
    writeFileSync(numberFile(place), "", { flag: "wx" });
    return false;
  } catch {
    return existsSync(numberFile(place));
  }
}

/** Claude Code tells an MCP server its conversation only at the start, so the hooks keep the current one here. */
export const stateOfProcess = (pid: string | number) => new ConversationState(`process-${pid}`);

/** A client that is killed never says that its conversation is over. */
export function removeOldState(): void {
  for (const name of list(root())) {
    const path = join(root(), name);
    const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - changedAt > KEPT_MS) rmSync(path, { recursive: true, force: true });
  }
}

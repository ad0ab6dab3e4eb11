import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nullOn } from "../../client/errors.ts";
import type { Ask } from "../../client/index.ts";
import { limits } from "../../contract/limits.ts";
import { maskedTail } from "../../rules/credentials/mask.ts";
import { withoutEscapes } from "../../rules/markers.ts";
import { agentSettings } from "../connection.ts";
import { replaceFile } from "../files.ts";
import { progress } from "../terminal.ts";
import { composeBrief } from "./brief.ts";
import { type Exit, runChild } from "./child.ts";
import { inheritable } from "./environment.ts";
import type { Supervision } from "./supervision.ts";

const TAIL_EVERY_MS = 2000;
/** The last of the output says why a command failed, so it is worth a longer wait, unless the run must stop. */
const LAST_TAIL_MS = 15_000;
const LAST_TAIL_HURRIED_MS = 1000;
const TAIL_KEPT_CHARS = 8 * limits.outputTailChars;

/** What a supervised command is given, and what is kept of its output. */
export class CommandLauncher {
  readonly briefFile: string;
  /** Provided secrets, by variable name. */
  readonly secrets = new Map<string, string>();
  readonly #of: Supervision;
  readonly #folder = mkdtempSync(join(tmpdir(), "holdpoint-run-"));
  readonly #offered = new Set<string>();
  #tail = "";
  #shown = "";
  #closed = false;

  constructor(of: Supervision) {
    this.#of = of;
    this.briefFile = join(this.#folder, "brief.md");
  }

  /** Takes the provided secrets among these asks that no other run owns, and gives their asks. */
  async takeSecrets(asks: Ask[]): Promise<Ask[]> {
    const { run, interrupt } = this.#of;
    const taken: Ask[] = [];
    for (const ask of asks.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))) {
      if (ask.kind !== "secret" || ask.status !== "answered" || this.#offered.has(ask.id)) continue;
      this.#offered.add(ask.id);
      const release = run.asks.release(ask.id, run.id, { signal: interrupt.signal });
      const secret = await release.catch(nullOn("already_released", "session_ended"));
      if (secret) {
        this.secrets.set(secret.name, secret.value);
        taken.push(ask);
      } else if (run.session.resume?.asks.includes(ask.id)) {
        progress(
          `holdpoint: The secret ${ask.name} went to another run, or was erased. It must be asked for again.`,
        );
      }
    }
    return taken;
  }

  writeBrief(taskBrief: string): string {
    const brief = composeBrief(this.#of.task, taskBrief, [...this.secrets.keys()]);
    if (!this.#closed) replaceFile(this.briefFile, brief, 0o600);
    return brief;
  }

  async launch(
    command: string[],
    more: {
      stop: AbortSignal;
      env?: NodeJS.ProcessEnv;
      onText?: (text: string, stream: "stdout" | "stderr") => void;
    },
  ): Promise<Exit> {
    const { interrupt, json } = this.#of;
    const timer = setInterval(() => this.#showTail(TAIL_EVERY_MS), TAIL_EVERY_MS);
    try {
      return await runChild({
        command,
        env: { ...this.#environment(), ...more.env },
        secrets: [...this.secrets.values()],
        stdout: json ? process.stderr : process.stdout,
        interrupt,
        stop: more.stop,
        onText: (text, stream) => {
          this.#tail = (this.#tail + text).slice(-TAIL_KEPT_CHARS);
          more.onText?.(text, stream);
        },
      });
    } finally {
      clearInterval(timer);
      await this.#showTail(
        more.stop.aborted || interrupt.signal.aborted ? LAST_TAIL_HURRIED_MS : LAST_TAIL_MS,
      );
    }
  }

  close(): void {
    this.#closed = true;
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #environment(): NodeJS.ProcessEnv {
    const { run, task } = this.#of;
    const { url, key } = agentSettings();
    return {
      ...Object.fromEntries([...inheritable(process.env), ...this.secrets]),
      HOLDPOINT_URL: url,
      HOLDPOINT_KEY: key,
      HOLDPOINT_SESSION: run.session.name,
      HOLDPOINT_TASK: task,
      HOLDPOINT_STAGE: run.session.stage ?? undefined,
      HOLDPOINT_BRANCH: run.session.branch ?? undefined,
      HOLDPOINT_BRIEF: this.briefFile,
    };
  }

  async #showTail(timeoutMs: number): Promise<void> {
    const tail = this.#tail;
    if (tail === this.#shown) return;
    const { client, run } = this.#of;
    const text = maskedTail(withoutEscapes(tail), limits.outputTailChars);
    try {
      await client.sessions.showOutput(run.id, text, { signal: AbortSignal.timeout(timeoutMs) });
      this.#shown = tail;
    } catch {
      // The page's view of the output must never hold up the work. The next tick tries again.
    }
  }
}

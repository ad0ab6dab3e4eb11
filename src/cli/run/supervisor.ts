import { nullOn } from "../../client/errors.ts";
import type { Ask, SessionEvent } from "../../client/index.ts";
import { isBlocking } from "../../rules/card/blocker.ts";
import { maskCredentials } from "../../rules/credentials/mask.ts";
import { MarkerScanner } from "../../rules/markers.ts";
import { readAsks } from "../answering/search.ts";
import { headline } from "../cards.ts";
import { EXIT } from "../exit.ts";
import { messageOf, progress } from "../terminal.ts";
import { placeBrief } from "./brief.ts";
import type { Checkout } from "./checkout.ts";
import type { Exit } from "./child.ts";
import { type Ending, endingAfterExit, STOPPED, wasStopped } from "./ending.ts";
import { CommandLauncher } from "./launcher.ts";
import { askLate, askMarkers, unanswered } from "./questions.ts";
import type { Resumed } from "./resumed.ts";
import type { Supervision } from "./supervision.ts";
import { SessionWatch } from "./watch.ts";

export interface Plan {
  command: string[];
  repeat: string[];
  wait: boolean;
  checkout: Checkout;
  resumed: Resumed | null;
}

/** How long a command may go on after it has raised an assist. */
const ASSIST_GRACE_MS = 30_000;

const isPending = ({ status }: Ask): boolean => status === "pending";
const isCalledOff = ({ status, outcome }: Ask): boolean =>
  status === "expired" || (status === "cancelled" && outcome?.reason !== "steered");

export function nameOpenAsks(heading: string, asks: Ask[]): void {
  progress([`holdpoint: ${heading}`, ...asks.map((ask) => `  ${headline(ask)}\n    ${ask.url}`)].join("\n"));
}

/** Runs a command in one session, again after each round of answers, until it has nothing more to ask. */
export class Supervisor {
  readonly #of: Supervision;
  readonly #plan: Plan;
  readonly #launcher: CommandLauncher;
  readonly #watch: SessionWatch;
  readonly #stop = new AbortController();
  /** Answers that the command has in its brief or its environment, and that have no receipt yet. */
  #delivered: Ask[] = [];
  #known: Ask[] = [];
  #stoppedByPerson = false;

  constructor(of: Supervision, plan: Plan) {
    this.#of = of;
    this.#plan = plan;
    this.#launcher = new CommandLauncher(of);
    this.#watch = new SessionWatch(of.client, of.run.id, (event) => this.#react(event));
  }

  /** Settled blockers that no brief has carried, and that the command has not confirmed by itself. */
  get unconfirmed(): Ask[] {
    const settled = this.#watch.asks.filter((ask) => isBlocking(ask) && ask.delivery === "unconfirmed");
    return settled.filter((ask) => !isCalledOff(ask) && !this.#known.some(({ id }) => id === ask.id));
  }

  async supervise(): Promise<Ending> {
    const { client, run, task, interrupt } = this.#of;
    await this.#prepare();
    for (let command = this.#plan.command, brief = run.brief; ; command = this.#plan.repeat) {
      const { exit, questions } = await this.#runOnce(command, brief);
      if (interrupt.exitCode !== null) return endingAfterExit(exit, interrupt);
      const open = await this.#ask(questions);
      if (this.#stoppedByPerson) return STOPPED;
      // A command that died may never have read its brief. With no receipts, its answers are not forgotten.
      if (exit.code === EXIT.done || exit.code === EXIT.waiting || open.length > 0) await this.#confirm();
      const ending = await (open.length > 0 ? this.#hold(open) : this.#finish(exit));
      if (ending) return ending;
      brief = await client.tasks.brief(task, { signal: interrupt.signal });
    }
  }

  close(): void {
    this.#watch.close();
    this.#launcher.close();
  }

  async #prepare(): Promise<void> {
    const { client, run, task, interrupt } = this.#of;
    const { checkout, resumed } = this.#plan;
    await checkout.enter(Boolean(run.session.resume?.branch ?? resumed?.branch));
    for (const name of resumed?.secrets ?? []) this.#launcher.secrets.set(name, process.env[name] ?? "");
    const query = { task, agentId: run.session.agent.id, kind: "secret", status: "answered" } as const;
    const { items: secrets } = await client.asks.list(query, { signal: interrupt.signal });
    const answers = await run.resumedAsks({ signal: interrupt.signal });
    this.#known = [...answers, ...(await readAsks(client, resumed?.asks ?? []))];
    this.#delivered = await this.#launcher.takeSecrets([...answers, ...secrets]);
  }

  async #runOnce(command: string[], taskBrief: string): Promise<{ exit: Exit; questions: string[] }> {
    await this.#plan.checkout.writeDecisions();
    const placed = placeBrief(command, this.#launcher.writeBrief(taskBrief), this.#launcher.briefFile);
    const scanners = { stdout: new MarkerScanner(), stderr: new MarkerScanner() };
    const onText = (text: string, stream: "stdout" | "stderr") => scanners[stream].write(text);
    const exit = await this.#launcher.launch(placed, { stop: this.#stop.signal, onText });
    await this.#plan.checkout.keepOut([...this.#launcher.secrets.values()]);
    return { exit, questions: [...scanners.stdout.end(), ...scanners.stderr.end()].map(maskCredentials) };
  }

  /** Asks the new questions, and gives every blocker whose outcome the command has yet to see. */
  async #ask(found: string[]): Promise<Ask[]> {
    const { signal } = this.#of.interrupt;
    await this.#watch.catchUp(signal);
    if (this.#stoppedByPerson) return [];
    // Taken before anything else is awaited: an answer that comes a moment later is one that it did not see.
    const own = this.#watch.asks.filter(
      (ask) => isBlocking(ask) && (isPending(ask) || ask.kind === "assist"),
    );
    const questions = await unanswered(this.#of, found, [...this.#known, ...own]);
    const asked = await askMarkers(this.#of, questions).catch(nullOn("session_ended"));
    await this.#watch.catchUp(signal);
    const markers = asked ?? (this.#stoppedByPerson ? [] : await askLate(this.#of, questions));
    return [...own, ...markers];
  }

  /** Null if the command should run again. */
  async #hold(open: Ask[]): Promise<Ending | null> {
    const watch = this.#watch;
    const current = () => open.map((ask) => watch.asks.find(({ id }) => id === ask.id) ?? ask);
    nameOpenAsks(`${this.#of.task} is waiting on a person:`, open);
    const saved = await this.#save();
    const stopped: Ending = { exitCode: EXIT.waiting, reason: "inconclusive", saved };
    // A retried request may have come back with its answer. That counts as heard, so no resume would bring it.
    const heard = open.some((ask) => ask.kind === "question" && !isPending(ask));
    if (open.some(({ kind }) => kind === "assist") || (!this.#plan.wait && !heard)) return stopped;
    const decided = () => current().some(isCalledOff) || !current().some(isPending);
    await watch.until(() => decided() || (!this.#plan.wait && heard), this.#of.interrupt.signal);
    if (this.#stoppedByPerson) return STOPPED;
    const calledOff = current().find(isCalledOff);
    if (calledOff) {
      progress(`holdpoint: ${calledOff.outcome?.summary}`);
      return { exitCode: EXIT.undecided, reason: "cancelled", saved };
    }
    // If the session was lost meanwhile, the answers go to the task's next run, and only to that.
    if (watch.ended !== null) return stopped;
    const settled = this.unconfirmed;
    await this.#launcher.takeSecrets(settled);
    return this.#repeatWith(settled, "Running the command again with what was decided.");
  }

  /** Null if the command should run again. */
  async #finish(exit: Exit): Promise<Ending | null> {
    if (this.#stop.signal.aborted)
      return { exitCode: EXIT.error, reason: "failed", failure: messageOf(this.#stop.signal.reason) };
    const secrets = await this.#launcher.takeSecrets(this.#watch.asks);
    if (secrets.length > 0) return this.#repeatWith(secrets, "Running the command again with the secret.");
    const mayResume = exit.code === EXIT.waiting || this.unconfirmed.length > 0;
    return {
      ...endingAfterExit(exit, this.#of.interrupt),
      saved: mayResume ? await this.#save() : undefined,
    };
  }

  #repeatWith(answers: Ask[], message: string): null {
    progress(`holdpoint: ${message}`);
    // An approval's receipt is its claim, which is the command's to make.
    this.#delivered.push(...answers.filter(({ status }) => status !== "approved"));
    this.#known.push(...answers);
    return null;
  }

  async #confirm(): Promise<void> {
    const { run, interrupt } = this.#of;
    const options = { signal: interrupt.signal };
    await run.confirmBrief(options);
    for (const ask of this.#delivered.splice(0)) await run.asks.confirm(ask, options);
  }

  #save(): Promise<boolean | undefined> {
    return this.#plan.checkout.save([...this.#launcher.secrets.values()]);
  }

  #react(event: SessionEvent): void {
    const { client, run, task } = this.#of;
    if (event.type === "ask.created" && event.data.kind === "assist") {
      setTimeout(
        () => this.#stop.abort("The command did not exit after its assist."),
        ASSIST_GRACE_MS,
      ).unref();
    } else if (event.type === "session.ended" && wasStopped(event.data)) {
      this.#stoppedByPerson = true;
      this.#stop.abort();
    } else if (event.type === "session.ended" && event.data.endReason === "lost" && run.session.resume) {
      progress("holdpoint: The lease lapsed, and the work has been offered to another run. Stopping.");
      this.#stop.abort("The lease lapsed.");
    } else if (event.type === "message") {
      progress(`holdpoint: ${event.data.by.name} says: ${event.data.text}`);
    }
    if (event.type === "ask.created" || event.type === "ask.settled")
      void this.#plan.checkout.writeDecisions();
    if (event.type === "message" || event.type === "ask.settled") {
      // For a command that reads its brief again as it works. A repeat fetches its own.
      const refresh = client.tasks.brief(task, { signal: AbortSignal.timeout(5000) });
      refresh.then((brief) => this.#launcher.writeBrief(brief)).catch(() => null);
    }
  }
}

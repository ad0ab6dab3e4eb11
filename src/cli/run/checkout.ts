import type { Holdpoint } from "../../client/index.ts";
import { replaceFile } from "../files.ts";
import { messageOf, progress } from "../terminal.ts";
import type { Branch } from "./branch.ts";
import { ignoreSecretFiles } from "./secret-files.ts";

/** What a run keeps in its working folder: the task's decisions, and its work on a branch. */
export class Checkout {
  readonly #client: Holdpoint;
  readonly #task: string;
  readonly #branch: Branch | null;
  readonly #decisionsFile: string | undefined;
  #writing: Promise<void> = Promise.resolve();
  /** The file may belong to the branch, so it is not written before the switch. */
  #entered: boolean;

  constructor(client: Holdpoint, task: string, branch: Branch | null, decisionsFile: string | undefined) {
    this.#client = client;
    this.#task = task;
    this.#branch = branch;
    this.#decisionsFile = decisionsFile;
    this.#entered = branch === null;
  }

  /** A resumed run needs what was saved. A first run can start while the remote is down. */
  async enter(resumed: boolean): Promise<void> {
    const branch = this.#branch;
    if (branch === null) return;
    const fetched = await branch.fetch().catch((error: unknown) => {
      if (resumed) throw error;
      progress(
        `holdpoint: Could not fetch ${branch.name}, so this run starts from what is here. ${messageOf(error)}`,
      );
      return false;
    });
    if (resumed && !fetched)
      progress(`holdpoint: ${branch.name} was never pushed, so this run starts from what is here.`);
    await branch.enter(fetched);
    this.#entered = true;
  }

  /** Writes go one after another, so an older text never replaces a newer. */
  writeDecisions(): Promise<void> {
    const file = this.#decisionsFile;
    if (file === undefined || !this.#entered) return this.#writing;
    this.#writing = this.#writing
      .then(() => this.#client.tasks.decisions(this.#task, { signal: AbortSignal.timeout(10_000) }))
      .then((text) => replaceFile(file, text))
      .catch((error: unknown) => progress(`holdpoint: Could not update ${file}. ${messageOf(error)}`));
    return this.#writing;
  }

  /** Keeps new files that hold a secret out of this run's commits, and out of every later run's. */
  async keepOut(secrets: string[]): Promise<void> {
    if (this.#branch === null) return;
    try {
      for (const file of await ignoreSecretFiles(secrets))
        progress(`holdpoint: ${file} holds a provided secret, so git now ignores it in this checkout.`);
    } catch (error) {
      progress(`holdpoint: Could not look for secrets in new files. ${messageOf(error)}`);
    }
  }

  /** Whether the work was pushed. Undefined if there is no branch. */
  async save(secrets: string[]): Promise<boolean | undefined> {
    await this.writeDecisions();
    const branch = this.#branch;
    if (branch === null) return undefined;
    try {
      await branch.save(`Save work on ${this.#task} while a person decides`, secrets);
      progress(`holdpoint: The work is pushed to ${branch.name}.`);
      return true;
    } catch (error) {
      progress(
        `holdpoint: The work was NOT pushed to ${branch.name}, and is only in this folder. ${messageOf(error)}`,
      );
      return false;
    }
  }
}

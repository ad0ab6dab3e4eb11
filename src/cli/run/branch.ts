import { UsageError } from "../exit.ts";
import { git, succeeds } from "./git.ts";
import { refuseSecrets } from "./secret-files.ts";

/** The git branch on which a run's work is kept, so that another checkout can go on with it. */
export class Branch {
  readonly name: string;
  readonly #remote: string;
  readonly #ref: string;

  private constructor(name: string, remote: string) {
    this.name = name;
    this.#remote = remote;
    this.#ref = `refs/heads/${name}`;
  }

  /** Fails now, rather than after the work, if it could never be pushed. */
  static async open(name: string): Promise<Branch> {
    const listed = await git("remote").catch((error: Error) => {
      throw new Error(`The branch ${name} needs a git checkout here. ${error.message}`);
    });
    if (name.startsWith("-") || !(await succeeds("check-ref-format", `refs/heads/${name}`))) {
      throw new UsageError(`"${name}" is not a valid branch name.`);
    }
    const remotes = listed.split("\n").filter(Boolean);
    const remote = remotes.length === 1 ? remotes[0] : remotes.find((found) => found === "origin");
    if (!remote) throw new Error(`The branch ${name} needs a remote to be pushed to. Add one called origin.`);
    return new Branch(name, remote);
  }

  /** Fetches what earlier runs saved. False if the remote has no such branch. */
  async fetch(): Promise<boolean> {
    if ((await git("ls-remote", this.#remote, this.#ref)) === "") return false;
    await git("fetch", "--quiet", this.#remote, `+${this.#ref}:${this.#fetched}`);
    return true;
  }

  /** Switches to it. Git refuses if that would lose a change, and so does this. */
  async enter(fetched: boolean): Promise<void> {
    if ((await git("branch", "--show-current")) !== this.name) {
      const exists = await succeeds("show-ref", "--verify", this.#ref);
      const create = ["--no-track", "--create", this.name, ...(fetched ? [this.#fetched] : [])];
      await git("switch", "--quiet", ...(exists ? [this.name] : create));
    }
    if (fetched) await git("merge", "--quiet", "--ff-only", this.#fetched);
  }

  /** Commits everything that is not ignored, and pushes it. It never forces. */
  async save(message: string, secrets: string[]): Promise<void> {
    await git("add", "--all");
    if (!(await succeeds("diff", "--cached", "--quiet"))) {
      await refuseSecrets(secrets);
      const known = await succeeds("var", "GIT_COMMITTER_IDENT");
      const identity = known ? [] : ["-c", "user.name=Holdpoint", "-c", "user.email=holdpoint@localhost"];
      await git(...identity, "commit", "--quiet", "--message", message);
    }
    await git("push", "--quiet", this.#remote, `HEAD:${this.#ref}`);
  }

  get #fetched(): string {
    return `refs/remotes/${this.#remote}/${this.name}`;
  }
}

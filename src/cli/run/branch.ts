import { execFile } from "node:child_process";
import { UsageError } from "../exit.ts";

const GIT_TIMEOUT_MS = 600_000;
/** A shorter value could be in a diff by chance. */
const TELLING_SECRET_CHARS = 8;

function git(...args: string[]): Promise<string> {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  return new Promise((resolve, reject) => {
    execFile("git", args, { env, timeout: GIT_TIMEOUT_MS, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      if (error) reject(new Error(`git: ${stderr.trim() || error.message}`));
      else resolve(stdout.trim());
    });
  });
}

const succeeds = (...args: string[]): Promise<boolean> =>
  git(...args).then(
    () => true,
    () => false,
  );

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

async function refuseSecrets(secrets: string[]): Promise<void> {
  const telling = secrets.filter((secret) => secret.length >= TELLING_SECRET_CHARS);
  if (telling.length === 0) return;
  const diff = await git("diff", "--cached", "--no-color", "--no-ext-diff", "--text", "--unified=0");
  const added = diff.replace(/^\+/gm, "");
  if (!telling.some((secret) => added.includes(secret.trim()))) return;
  await git("reset", "--quiet");
  throw new Error("A changed file holds a provided secret. Remove it, or add the file to .gitignore.");
}

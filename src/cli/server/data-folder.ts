import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import type { Addresses } from "./addresses.ts";
import { tryLock } from "./lock.ts";

export const SECRETS = ["setup-token", "secret-key"] as const;
type SecretName = (typeof SECRETS)[number];

export const STATE = "state.json";
export const BACKUP_MANIFEST = "backup.json";

export interface FolderState {
  /** The first start's welcome has been printed, or was left to the holder of a setup token. */
  welcomed?: boolean;
  /** A restore has begun and not finished. */
  restoring?: boolean;
  restoredAt?: number;
}

export interface RunningServer extends Addresses {
  pid: number;
  runtimePid: number | undefined;
}

/** Long enough for the processes of a server that was just killed to go. */
const LOCK_TIMEOUT_MS = 2000;

/** Everything that a self-hosted server keeps. One process at a time may write to it. */
export class DataFolder {
  readonly path: string;
  /** The SQLite files of D1 and of the Durable Objects. */
  readonly storage: string;
  /** Held by a backup, and by whatever changes `storage` from outside workerd. */
  readonly backupLock: string;

  constructor(path: string) {
    this.path = resolve(path);
    this.storage = this.file("storage");
    this.backupLock = this.file("backup-lock");
  }

  file(name: string): string {
    return join(this.path, name);
  }

  /** The files that make up the data, as relative paths. SQLite rebuilds its `-shm` files. */
  contents(): string[] {
    const stored = existsSync(this.storage)
      ? readdirSync(this.storage, { recursive: true, withFileTypes: true })
      : [];
    const databases = stored
      .filter((entry) => entry.isFile() && !entry.name.endsWith("-shm"))
      .map((entry) => relative(this.path, join(entry.parentPath, entry.name)).replaceAll(sep, "/"));
    return [...[STATE, ...SECRETS].filter((name) => existsSync(this.file(name))), ...databases];
  }

  hasData(): boolean {
    return this.contents().length > 0;
  }

  checkWhole(): void {
    if (this.state().restoring) {
      throw new Error(`A restore into ${this.path} was interrupted. Run \`holdpoint restore\` again.`);
    }
  }

  /** Creates the folder if need be and takes it for this process. Returns the function that frees it. */
  async claim(): Promise<() => void> {
    if (existsSync(this.file(BACKUP_MANIFEST))) {
      throw new Error(`${this.path} is a backup. Use \`holdpoint restore\` to make a data folder from it.`);
    }
    process.umask(0o077);
    try {
      if (mkdirSync(this.path, { recursive: true })) this.write(".gitignore", "*\n");
      mkdirSync(this.storage, { recursive: true });
    } catch (cause) {
      throw new Error(`Cannot use ${this.path} as the data folder: ${(cause as Error).message}`, { cause });
    }
    const unlock = await tryLock(this.file("lock"), LOCK_TIMEOUT_MS);
    if (!unlock) {
      const server = this.readJson<RunningServer>("server.json");
      const user = server ? `the server at ${server.localUrl} (process ${server.pid})` : "another process";
      throw new Error(
        `The data folder ${this.path} is already in use by ${user}. Stop it, or change --data.`,
      );
    }
    const forgetServer = () => rmSync(this.file("server.json"), { force: true });
    forgetServer();
    return () => {
      forgetServer();
      unlock();
    };
  }

  announce(server: RunningServer): void {
    this.write("server.json", JSON.stringify(server));
  }

  async runningServer(): Promise<RunningServer | undefined> {
    if (!existsSync(this.file("server.json"))) return undefined;
    // A killed server leaves its announcement behind, but not its lock.
    const unlock = await tryLock(this.file("lock"), 0);
    unlock?.();
    return unlock ? undefined : this.readJson("server.json");
  }

  state(): FolderState {
    return this.readJson(STATE) ?? {};
  }

  setState(state: FolderState): void {
    this.write(STATE, JSON.stringify(state));
  }

  readSecret(name: SecretName): string | undefined {
    return this.read(name)?.trim() || undefined;
  }

  /** The stored secret, generated on first use. */
  secret(name: SecretName): string {
    const stored = this.readSecret(name);
    if (stored) return stored;
    const secret = randomBytes(32).toString("base64url");
    this.write(name, `${secret}\n`);
    return secret;
  }

  private read(name: string): string | undefined {
    return existsSync(this.file(name)) ? readFileSync(this.file(name), "utf8") : undefined;
  }

  private readJson<T>(name: string): T | undefined {
    const text = this.read(name);
    try {
      return text === undefined ? undefined : JSON.parse(text);
    } catch (cause) {
      throw new Error(`${this.file(name)} is damaged: it is not JSON.`, { cause });
    }
  }

  /** A crash leaves the old content or the new, never a part. */
  private write(name: string, text: string): void {
    const draft = this.file(`${name}.new`);
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    renameSync(draft, this.file(name));
  }
}

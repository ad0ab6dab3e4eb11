import { readSync, writeSync } from "node:fs";
import { Writable } from "node:stream";
import type { ReadStream } from "node:tty";
import type { IPty } from "@lydell/node-pty";
import type { Size } from "./emulator.ts";
import type { Libraries } from "./libraries.ts";

const UNIX = process.platform !== "win32";
const RETRY_WRITE_MS = 5;
/** More than the kernel holds for a pty. Something that the command left running could write for ever. */
const MOST_LAST_READS = 256;

/** What node-pty has on Unix, and does not declare. */
type UnixPty = IPty & { fd: number; _socket: ReadStream };

/** A command on a pseudo-terminal, as bytes in and bytes out. */
export class Pty {
  /** The exit code as a shell has it, once all the output has been given. */
  readonly exited: Promise<number>;
  readonly input = new Writable({ write: (bytes, _encoding, done) => this.#write(bytes, done) });
  readonly #pty: UnixPty;
  #open = true;

  constructor(
    { spawn }: Libraries,
    [program = "", ...args]: string[],
    options: Size & { env: NodeJS.ProcessEnv },
    onOutput: (bytes: Buffer) => void,
  ) {
    this.#pty = spawn(program, args, options) as UnixPty;
    // Asked for bytes, node-pty would leave the line editor unaware of UTF-8. Latin-1 keeps every byte too.
    if (UNIX) this.#pty._socket.setEncoding("latin1");
    this.#pty.onData((text) => onOutput(Buffer.from(text, UNIX ? "latin1" : "utf8")));
    if (UNIX) this.#readToEndBeforeClosing(onOutput);
    this.exited = new Promise((resolve) => {
      this.#pty.onExit(({ exitCode, signal }) => {
        this.#open = false;
        resolve(signal ? 128 + signal : exitCode);
      });
    });
  }

  resize({ cols, rows }: Size): void {
    if (this.#open) this.#pty.resize(cols, rows);
  }

  setPaused(paused: boolean): void {
    if (paused) this.#pty.pause();
    else this.#pty.resume();
  }

  /** To the command's whole process group. */
  kill(signal: NodeJS.Signals): void {
    try {
      if (UNIX) process.kill(-this.#pty.pid, signal);
      else this.#pty.kill();
    } catch {
      // It has just exited.
    }
  }

  /** Node's own write to a pty spins while the command is not reading, and would freeze this process. */
  #write(bytes: Buffer, done: () => void): void {
    let written = bytes.length;
    try {
      if (this.#open && UNIX) written = writeSync(this.#pty.fd, bytes);
      else if (this.#open) this.#pty.write(bytes.toString());
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EAGAIN") written = 0;
    }
    if (written === bytes.length) done();
    else setTimeout(() => this.#write(bytes.subarray(written), done), RETRY_WRITE_MS);
  }

  /** node-pty closes the pty as the command exits, whether or not the end of its output has been read. */
  #readToEndBeforeClosing(onOutput: (bytes: Buffer) => void): void {
    const { _socket: socket, fd } = this.#pty;
    const destroy = socket.destroy.bind(socket);
    socket.destroy = (error) => {
      if (!this.#open) return destroy(error);
      this.#open = false;
      while (socket.read() !== null);
      try {
        for (let reads = 0; reads < MOST_LAST_READS; reads++) {
          const bytes = Buffer.alloc(4096);
          const length = readSync(fd, bytes);
          if (length === 0) break;
          onOutput(bytes.subarray(0, length));
        }
      } catch {
        // EIO or EAGAIN: there is no more.
      }
      return destroy(error);
    };
  }
}
